package computer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/field"
	"reins/tools/locate"
)

type fill struct {
	Element tools.ElementRef `json:"element"`
	Window  string           `json:"window,omitempty"`
	Text    string           `json:"text"`
}

func fillTool() tools.Tool {
	tool := tools.Define[fill]("fill", hitl.Input, "Make a field or a cell hold exactly this text, and check it. element is as for click.")
	tool.Types = true
	return tool
}

func (f fill) place() Place {
	return placeOf(locate.Way{Anchor: locate.Anchor{Element: &f.Element, Window: f.Window}})
}

func (f fill) Check(view tools.View) error {
	_, err := tools.Typeable(f.Text)
	return cmp.Or(f.place().Check(view), err)
}

func (f fill) Describe() string {
	return "Fill " + f.place().Describe() + " with " + tools.Quote(f.Text)
}

func (f fill) Passwords() []string {
	if desktop.Role(f.Element.Role) != desktop.RolePassword {
		return nil
	}
	return splitAtFieldChanges(f.Text)
}

func (f fill) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	match, err := f.awaitField(ctx, env)
	if err != nil {
		return tools.Aim{Secrets: splitAtFieldChanges(f.Text), Unsure: true, Recorded: locate.IsRecorded(f.Window)}, err
	}
	aim := tools.Aim{Window: match.Window, Element: match.Element, Raise: true, Layout: env.Seat.Desktop().Layout()}
	switch {
	// GTK 4 calls an empty password field a plain one.
	case match.Element.Role == desktop.RolePassword || strings.Contains(strings.ToLower(match.Element.Name), "passw"):
		aim.Secrets = splitAtFieldChanges(f.Text)
	case match.Element.Role == desktop.RoleLabel:
		aim.Secrets, aim.Unsure = splitAtFieldChanges(f.Text), true // it may stand for a password field
	}
	aim.Recorded = locate.IsRecorded(f.Window)
	if aim.Recorded {
		return aim, nil
	}
	w := newWatch(env, match.Window).finished()
	// A number means nothing to a later run, and neither does an nth that counts through other windows.
	if f.Element.Number > 0 || f.Element.Nth > 0 {
		f.Element = tools.ElementRef{ElementName: locate.NameOf(ctx, env, match)}
	}
	aim.Watch, aim.Replay = w, func() tools.Replay { return w.replay(f) }
	return aim, nil
}

func (f fill) awaitField(ctx context.Context, env *tools.Env) (locate.Match, error) {
	control.ExtendClocks(ctx, anchorWait)
	// The previous page may have a field of the same name.
	if _, err := env.Seat.Settle(ctx); err != nil {
		return locate.Match{}, err
	}
	match, err := locate.AwaitField(ctx, env, f.place().Anchor, anchorWait)
	if err == nil {
		env.Seat.Observed()
	}
	return match, err
}

func (f fill) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	// To leave a field commits it.
	if !env.Aim.Element.Focused {
		if err := field.RefuseCompletion(ctx, env); err != nil {
			return tools.Result{}, err
		}
	}
	text, _ := tools.Typeable(f.Text) // Check has passed it
	remark, err := field.Fill(ctx, env, env.Aim.Window, env.Aim.Element, string(text))
	if err != nil {
		return tools.Result{}, fmt.Errorf("%s was not filled: %w", f.Element, err)
	}
	return tools.Result{Text: remark}, nil
}
