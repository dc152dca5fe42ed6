package uitars

import (
	"encoding/json"
	"strings"
	"testing"
)

var samples = map[string]string{
	"Thought: a\nAction: click(start_box='<|box_start|>(10,20)<|box_end|>')":   `click{"x":10,"y":20}`,
	"Action: left_double(point='<point>10 20</point>')":                        `click{"x":10,"y":20,"count":2}`,
	"```\nAction: right_single(start_box='[10, 20, 30, 40]')\n```":             `click{"x":20,"y":30,"button":"right"}`,
	"Action: drag(start_box='(1,2)', end_box='(3,4)')":                         `drag{"x":1,"y":2,"to_x":3,"to_y":4}`,
	"Thought: My Action: is next.\r\nAction: hotkey(key='ctrl page down')\r\n": `key{"keys":"ctrl+pagedown"}`,
	`Action: type(content='it's \'a\' f(\"x\"), \\n\n')`:                       `type{"text":"it's 'a' f(\"x\"), \\n\n"}`,
	"Action: type(content=\"Action: click(start_box='(1,1)')\")":               `type{"text":"Action: click(start_box='(1,1)')"}`,
	"Action: scroll(direction='up')\n\nwait()":                                 `scroll{"here":true,"dy":-5}wait{"ms":5000}`,
	"Action: launch(command='xterm')":                                          `launch{"command":"xterm"}`,
	"Action: call_user(content='Which?')":                                      `ask_user{"question":"Which?"}`,
	"Thought: done\nAction: finished(content='All set')":                       ``,
	"Action: click(start_box='(10)')":                                          `fault`,
	"Action: type(content='cut of":                                             `fault`,
	"I think so.":                                                              `fault`,
}

func TestParse(t *testing.T) {
	for text, want := range samples {
		var got strings.Builder
		for _, call := range Parse(text) {
			if call.Fault != nil {
				got.WriteString("fault")
			} else {
				got.WriteString(call.Tool + string(call.Args))
			}
		}
		if got.String() != want {
			t.Errorf("%q gave %s", text, &got)
		}
	}
}

func FuzzParseGivesCallsOrFaults(f *testing.F) {
	for text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		calls := Parse(text)
		if len(calls) == 0 && !strings.Contains(text, "finished(") {
			t.Errorf("%q ends the task", text)
		}
		for _, call := range calls {
			if call.Fault == nil && !json.Valid(call.Args) {
				t.Errorf("%q gave %s", text, call.Args)
			}
		}
	})
}
