package script

import (
	"fmt"
	"strings"
	"testing"

	"reins/tools/builtin"
)

// aliasBomb stands for 9^20 words.
func aliasBomb() string {
	text := "- mcp:\n    server: s\n    tool: t\n    args:\n      a0: &a0 []\n"
	for n := 1; n <= 20; n++ {
		text += fmt.Sprintf("      a%d: &a%[1]d [%s]\n", n, strings.Repeat(fmt.Sprintf("*a%d,", n-1), 9))
	}
	return text
}

func TestYAMLChangesNoTextUnseen(t *testing.T) {
	const write, call = "- write_file:\n    path: a\n    content: ", "- mcp:\n    server: s\n    tool: t\n    args: "
	for text, want := range map[string]string{
		write + "Order #4711 is paid":                      "line 3: content is cut short at a #",
		write + "Ordér 😀\t#4711\r\n":                       "line 3: content is cut short at a #",
		write + "4711 ##2":                                 "line 3: content is cut short at a #",
		write + "#tag":                                     "line 3: content is cut short at a #",
		write + "\n      #tag":                             "line 3: content is cut short at a #",
		write + "Your\n      order #4711":                  "line 3: content is cut short at a #",
		write + "Order\n      #4711 is paid":               "line 3: content is cut short at a #",
		write + "&a Order #1\n- type: {text: *a}":          "line 3: content is cut short at a #",
		"- type: {text: Order #4711}\n- windows":           "line 1 has a # inside brackets",
		"- type: {text: Order #4711\n  }":                  "line 1: text is cut short at a #",
		"name: Bug #12\nsteps: [windows]":                  "line 1: name is cut short at a #",
		"params:\n  colour: #ff0000\nsteps: [windows]":     "line 2: the default of colour is cut short at a #",
		"- launch:\n    command: a\n    args:\n    - b #c": "line 4: args is cut short at a #",
		call + "\n      n: 5 #6":                           "line 5: n is cut short at a #",

		"- launch: {command: a, env: {SUM: 1,000}}":      "line 1: SUM is cut short at a comma",
		"params: {hello: Hi, Ada}\nsteps: [windows]":     "line 1: hello is cut short at a comma",
		call + "{q: red, green}":                         "line 4: q is cut short at a comma",
		call + "{q: {{city}}}":                           "line 4: q begins with brackets",
		call + "{q: ~}":                                  "line 4: q is ~",
		call + "{q: !important note}":                    "line 4: q begins with !",
		call + "{<<: {a: 1}}":                            "line 4: << is not supported",
		write + "&co ltd":                                "line 3: content begins with &",
		write + "! mind the gap":                         "line 3: content begins with !",
		write + "!!urgent call":                          "line 3: content begins with !",
		write + "*bold*":                                 "line 3 has a value that begins with one of *",
		write + ">5":                                     "line 3: content begins with > or |",
		write + "hello\n      - windows":                 "line 3: content runs on into a line that begins with a dash",
		write + "a\n    content: b":                      `line 4: "content" stands twice`,
		"- type: {text: a}\n  type: {text: b}":           `line 2: "type" stands twice`,
		`[{"type": {"text": "a",` + "\n" + `"text":1}}]`: `line 2: "text" stands twice`,
		"- windows\n---\n- windows":                      "line 3: a second document",
		"params: {a: null}\nsteps: [windows]":            "line 1: the default of a is null",
		"params: {City: a, city: b}\nsteps: [windows]":   `both "City" and "city"`,

		call + "&a {again: *a}": "line 4: the alias *a stands inside its own anchor",
		"&all\n- *all":          "line 2: the alias *all stands inside its own anchor",
		aliasBomb():             "with its aliases written out, the file is larger than 8 MiB",
		call + "{a: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}": "nested more than 200 deep",
	} {
		if s, err := Parse([]byte(text), builtin.All()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80q gave %.80s, %v", text, s.Steps, err)
		}
	}
}

func TestYAMLThatIsClearIsRead(t *testing.T) {
	for text, want := range map[string]string{
		"- type:\n    text: Order # why":                          `"Order"`,
		"- type:\n    text: Order#4711\n    #delay_ms: 5":         `"Order#4711"`,
		"- type:\n    text: 'Order #4711' #why":                   `"Order #4711"`,
		"- type: #why\n    text: |- #how\n      Order #4711":      `"Order #4711"`,
		"- type: {text: a} #why\n#- windows":                      `"a"`,
		"- click:\n    x: 1 #left\n    y: 2 #top":                 `{"x":1,"y":2}`,
		"- screenshot: #look\n- windows #list":                    `{"windows":{}}`,
		"- type: {text: null}\n- type: {text: ~}":                 `"null"}} {"type":{"text":"~"`,
		"- type: {text: &a Hi}\n- &unused {type: {text: *a}}":     `"Hi"}} {"type":{"text":"Hi"`,
		"params: {a, b: 1, c:, d: 'x', e}\nsteps: [windows]":      "windows",
		"- type: {text: !!str 5,}":                                `"5"`,
		"- mcp: {server: s, tool: t, args: {a: null, b: [1, x]}}": `{"a":null,"b":[1,"x"]}`,
	} {
		if s, err := Parse([]byte(text), builtin.All()); err != nil || !strings.Contains(fmt.Sprintf("%s", s.Steps), want) {
			t.Errorf("%q gave %s, %v", text, s.Steps, err)
		}
	}
}
