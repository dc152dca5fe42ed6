package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"reins/agent/planner"
	"reins/store"
	"reins/tools"
	"reins/tools/builtin"
)

func plannerFor(t *testing.T, text string, options Options) (*Planner, error) {
	t.Helper()
	s, err := Parse([]byte(text), builtin.All())
	if err != nil {
		t.Fatal(err)
	}
	options.Tools, options.View = builtin.All(), tools.NewView(tools.LargestScreen, tools.ScreenPixels)
	return New(s, options)
}

func TestAValueIsFilledInUnderEveryName(t *testing.T) {
	for _, name := range strings.Fields("type status reason task_id id at started_at finished_at tool decision desktop action role image button command url") {
		script := fmt.Sprintf("steps:\n- shell: {command: env, env: {%s: 'a {{v}}'}}\n- mcp: {server: s, tool: '{{v}}', args: {%[1]s: 'a {{v}}'}}", name)
		p, err := plannerFor(t, script, Options{Values: Values{Set: map[string]Text{"v": "b&c"}}})
		if err != nil {
			t.Fatal(err)
		}
		var got struct {
			Tool      string
			Env, Args map[string]string
		}
		for _, call := range p.Left() {
			if err := json.Unmarshal(call.Args, &got); err != nil {
				t.Fatal(err)
			}
		}
		if got.Env[name] != "a b&c" || got.Args[name] != "a b&c" || got.Tool != "b&c" {
			t.Errorf("%s: %+v", name, got)
		}
	}
	_, err := plannerFor(t, `[{mcp: {server: s, tool: t, args: {"{{v}}": "{{v}}"}}}]`, Options{Values: Values{Set: map[string]Text{"v": "b"}}})
	if !strings.Contains(fmt.Sprint(err), "only values are filled in") {
		t.Errorf("a mark in a name: %v", err)
	}
}

func TestTheCursorFollowsATakeoverThroughATable(t *testing.T) {
	p, err := plannerFor(t, "steps:\n- focus: {title: '{{n}}'}\n- type: {text: '{{n}}'}", Options{HandOver: true, Values: Values{Rows: RowList{{"n": "a"}, {"n": "b"}}}})
	if err != nil {
		t.Fatal(err)
	}
	var news planner.News
	// turn does the next call, inside which a model may do steps of its own.
	turn := func(want string, failure error, inner ...store.Step) store.Cursor {
		t.Helper()
		next, err := p.Next(t.Context(), news)
		calls := next.Calls
		if err != nil || fmt.Sprint(calls[0].Tool, " ", calls[0].Row, ".", calls[0].Position) != want {
			t.Fatalf("want %s, got %v, %v", want, calls, err)
		}
		p.Begin()
		for _, step := range inner {
			p.Finish(step, nil)
		}
		step := store.Step{Position: calls[0].Position, Status: store.StepOK}
		if failure != nil {
			step.Status = store.StepError
		}
		news.Results = []planner.Result{{Err: failure}}
		return *p.Finish(step, nil)
	}
	typed := store.Step{Depth: 1, Status: store.StepOK, Effect: true}
	for i, step := range []struct{ got, want store.Cursor }{
		{turn("focus 1.1", tools.ErrGone), store.Cursor{Row: 1, Step: 1, Tried: true}},
		{turn("subtask 1.1", nil, typed), store.Cursor{Row: 2, Step: 1}},
		{turn("focus 2.1", tools.ErrGone), store.Cursor{Row: 2, Step: 1, Tried: true}},
		{turn("subtask 2.1", errors.New("no answer"), typed), store.Cursor{Row: 2, Step: 1, Tried: true, HalfDone: true}},
	} {
		if !reflect.DeepEqual(step.got, step.want) {
			t.Errorf("after call %d: %+v", i+1, step.got)
		}
	}
	if _, err := p.Next(t.Context(), news); !strings.Contains(fmt.Sprint(err), "(step 1), for row 2, focus: was not found; a model took over, and did not finish: no answer") {
		t.Error(err)
	}
}
