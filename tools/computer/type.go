package computer

import (
	"cmp"
	"context"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/field"
)

type typeText struct {
	Text    string `json:"text" jsonschema:"any Unicode; a line break is Enter"`
	DelayMS int    `json:"delay_ms,omitempty" jsonschema:"a pause between characters"`
	Secret  bool   `json:"secret,omitempty" jsonschema:"keep the text out of the log, as for a password"`
	Verify  *bool  `json:"verify,omitempty" jsonschema:"false: do not read it back"`
	Receiver
}

func typeTool() tools.Tool {
	tool := tools.Define[typeText]("type", hitl.Input, "Type text into the window that has the focus.")
	tool.Types = true
	return tool
}

func (t typeText) Check(tools.View) error {
	if _, err := tools.Typeable(t.Text); err != nil {
		return err
	}
	return cmp.Or(t.check(), checkRange("delay_ms", t.DelayMS, 0, maxMS))
}

func (t typeText) Describe() string { return "Type " + tools.Quote(t.Text) + t.describe() }

func (t typeText) Passwords() []string {
	if !t.Secret {
		return nil
	}
	return splitAtFieldChanges(t.Text)
}

func (t typeText) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	keys := keystrokes{edit: true, enter: strings.HasSuffix(t.Text, "\n")}
	if !t.Secret {
		keys.text = t.Text
		return t.aim(ctx, env, keys)
	}
	aim, err := t.aim(ctx, env, keys)
	aim.Secrets = t.Passwords()
	return aim, err
}

func (t typeText) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	text, _ := tools.Typeable(t.Text) // Check has passed it
	t.holdTo(env)
	unchecked := func() error { return env.Seat.Type(ctx, text, millis(t.DelayMS)) }
	if t.Verify != nil && !*t.Verify {
		field.ForgetUncommitted(env)
		return tools.Result{}, unchecked()
	}
	commitsFirst := strings.IndexAny(string(text), "\n\t") == 0
	if commitsFirst && len(text) == 1 {
		notes, err := field.Commit(ctx, env, unchecked)
		return tools.Result{Text: notes}, err
	}
	if commitsFirst {
		if err := field.RefuseCompletion(ctx, env); err != nil {
			return tools.Result{}, err
		}
	}
	reader := field.NewProofreader(env, env.Aim.Window)
	err := env.Seat.TypeChecked(ctx, text, millis(t.DelayMS), reader)
	return tools.Result{Text: reader.Notes()}, err
}
