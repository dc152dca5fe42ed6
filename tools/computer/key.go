package computer

import (
	"cmp"
	"context"
	"fmt"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/field"
	"reins/tools/keys"
)

type key struct {
	Keys   string `json:"keys" jsonschema:"a key or a chord, such as enter or ctrl+s"`
	HoldMS int    `json:"hold_ms,omitempty" jsonschema:"how long to keep it down"`
	Repeat *int   `json:"repeat,omitempty" jsonschema:"how many times to press it"`
	Receiver
}

func keyTool() tools.Tool {
	tool := tools.Define[key]("key", hitl.Input, "Press a key or a chord.")
	tool.Types = true
	return tool
}

func (k key) Check(tools.View) error {
	_, err := keys.Parse(k.Keys)
	return cmp.Or(err, k.check(), checkRange("hold_ms", k.HoldMS, 0, maxMS), checkRange("repeat", orOne(k.Repeat), 1, 100_000))
}

func (k key) Describe() string {
	chord, _ := keys.Parse(k.Keys)
	text := "Press " + keys.Format(chord)
	if k.HoldMS > 0 {
		text += " for " + millis(k.HoldMS).String()
	}
	if orOne(k.Repeat) > 1 {
		text += fmt.Sprintf(", %d times", *k.Repeat)
	}
	return text + k.describe()
}

func (k key) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	chord, _ := keys.Parse(k.Keys)
	var typed string
	// A password can be entered key by key.
	if last := chord[len(chord)-1]; last.IsCharacter() && (len(chord) == 1 || len(chord) == 2 && chord[0].Modifier() == desktop.Shift) {
		typed = k.Keys
	}
	aim, err := k.aim(ctx, env, keystrokes{text: typed, edit: keys.EditsField(chord), enter: keys.IsEnter(chord[len(chord)-1])})
	if leavesApplication(chord) {
		aim.Window = desktop.Window{}
	}
	return aim, err
}

func (k key) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	chord, _ := keys.Parse(k.Keys)
	k.holdTo(env)
	press := func() error { return env.Seat.Key(ctx, chord, millis(k.HoldMS), orOne(k.Repeat)) }
	if !commits(chord) {
		return tools.Result{}, press()
	}
	notes, err := field.Commit(ctx, env, press)
	return tools.Result{Text: notes}, err
}

// commits reports whether a chord commonly makes an application take a field's text as it stands.
func commits(chord []desktop.Key) bool {
	last := chord[len(chord)-1]
	return keys.IsEnter(last) || last == desktop.Tab || last == 's' && chord[0].Modifier() == desktop.Ctrl
}
