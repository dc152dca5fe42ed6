package computer

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"reins/hitl"
	"reins/tools"
)

const longestText = 1_000_000

type typeText struct {
	Text    string `json:"text" jsonschema:"any Unicode; a line break is Enter"`
	DelayMS int    `json:"delay_ms,omitempty" jsonschema:"a pause between characters"`
}

func typeTool() tools.Tool {
	return tools.Define[typeText]("type", hitl.Input, "Type text into the window that has the focus.")
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (t typeText) runes() []rune { return []rune(lineBreaks.Replace(t.Text)) }

func (t typeText) Check(tools.View) error {
	text := t.runes()
	if len(text) > longestText {
		return fmt.Errorf("the text has %d characters, and the limit is %d: split it over several steps", len(text), longestText)
	}
	for i, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return fmt.Errorf("character %d is the control character %U, which cannot be typed: use key", i+1, r)
		}
	}
	return within("delay_ms", t.DelayMS, 0, longestMS)
}

func (t typeText) Describe() string { return "Type " + quote(t.Text) }

func (t typeText) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return tools.Result{}, env.Seat.Type(ctx, t.runes(), millis(t.DelayMS))
}
