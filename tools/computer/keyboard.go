package computer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
	"reins/tools/seat"
)

// Receiver is the arguments by which a script says where its keys must go. They are sent nowhere else.
type Receiver struct {
	Window string             `json:"window,omitempty" jsonschema:"(scripts) the window that must have the keyboard"`
	Into   *tools.ElementName `json:"into,omitempty" jsonschema:"(scripts) the field that must have the keyboard"`
}

func (r Receiver) anchor() locate.Anchor {
	anchor := locate.Anchor{Window: r.Window}
	if r.Into != nil {
		anchor.Element = &tools.ElementRef{ElementName: *r.Into}
	}
	return anchor
}

func (r Receiver) check() error { return r.anchor().Check() }

func (r Receiver) describe() string {
	if !r.anchor().IsSet() {
		return ""
	}
	return " in " + r.anchor().Describe()
}

func (r Receiver) await(ctx context.Context, env *tools.Env) (desktop.Window, error) {
	if !r.anchor().IsSet() {
		return env.Seat.IntendedWindow(ctx, nil)
	}
	if !env.Has(hitl.Screen) {
		return desktop.Window{}, errors.New("the task may not see the screen, and so cannot tell where its keys would go")
	}
	control.ExtendClocks(ctx, anchorWait)
	return locate.AwaitKeyboard(ctx, env, r.Window, r.Into, anchorWait)
}

// holdTo has the seat refuse the keys if another window has taken the keyboard since they were aimed.
func (r Receiver) holdTo(env *tools.Env) {
	if r.anchor().IsSet() {
		env.Seat.Constrain(func(c *seat.Constraints) { c.KeysTo = env.Aim.Window.ID })
	}
}

// keystrokes is what aiming needs to know of the keys of a call.
type keystrokes struct {
	// text is what they type, if that may be a password.
	text string
	// edit says that they work on the focused field, and enter that Enter is the last of them.
	edit, enter bool
}

// aim is the Aim of an action that sends keys.
func (r Receiver) aim(ctx context.Context, env *tools.Env, keys keystrokes) (aim tools.Aim, err error) {
	text := keys.text
	aim.Recorded = locate.IsRecorded(r.Window)
	aim.Window, err = r.await(ctx, env)
	if err != nil {
		aim.Secrets, aim.Unsure = splitAtFieldChanges(text), true
		return aim, err
	}
	if parts := splitAtFieldChanges(text); len(parts) > 0 {
		if countsAsPassword(ctx, env, aim.Window, !strings.HasPrefix(text, parts[0]) || len(parts) > 1) {
			aim.Secrets = parts
		}
		aim.Unsure = ctx.Err() != nil // nothing is typed then
	}
	if !aim.Recorded {
		w := watchKeys(ctx, env, aim.Window, keys)
		aim.Watch, aim.Replay = w, func() tools.Replay { return w.replay(nil) }
	}
	return aim, context.Cause(ctx)
}

// leavesApplication reports whether desktops commonly act on a chord themselves, whichever window has the keys.
func leavesApplication(chord []desktop.Key) bool {
	holds := func(modifier desktop.Key) bool {
		return slices.ContainsFunc(chord, func(key desktop.Key) bool { return key.Modifier() == modifier })
	}
	return holds(desktop.Super) || holds(desktop.Ctrl) && holds(desktop.Alt) || slices.ContainsFunc(chord, func(key desktop.Key) bool {
		switches := key == desktop.Escape || key >= desktop.F1 && key < desktop.F1+12
		return key == desktop.Print || key >= desktop.VolumeDown || holds(desktop.Ctrl) && switches || holds(desktop.Alt) && (switches || key == desktop.Tab || key == ' ' || key == '`')
	})
}

// splitAtFieldChanges splits text at each key that may move on to another field.
func splitAtFieldChanges(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\t' || r == '\n' || r == '\r' })
}

// countsAsPassword gives a busy application time to tell where text goes. One that never does gets the text all the same, so that counts as yes.
func countsAsPassword(ctx context.Context, env *tools.Env, window desktop.Window, movesOn bool) (secret bool) {
	control.ExtendClocks(ctx, anchorWait)
	answered, _ := control.Poll(ctx, anchorWait, time.Second, func() (bool, error) {
		var err error
		secret, err = mayBePassword(ctx, env, window, movesOn)
		return err == nil || errors.Is(err, desktop.ErrNoTree), nil
	})
	return secret || !answered
}

// mayBePassword reports whether text may go to a password field. If the window has one, doubt counts as yes.
func mayBePassword(ctx context.Context, env *tools.Env, window desktop.Window, movesOn bool) (bool, error) {
	// Keys stay in a sheet or a terminal, and a sheet's tree is slow to read.
	focused, err := desktop.FocusedElement(ctx, env.Access, window)
	if errors.Is(err, desktop.ErrNoTree) || focused.Role == desktop.RoleCell && focused.Editable || focused.Role == desktop.RoleTerminal {
		return false, err
	}
	tree, err := env.Access.Elements(ctx, window, false)
	if err != nil || !slices.ContainsFunc(tree.Elements, func(e desktop.Element) bool { return e.Role == desktop.RolePassword }) {
		return false, err
	}
	if movesOn {
		return true, nil
	}
	// The application may not yet have reported where the last click or Tab moved the focus.
	err = env.Seat.Quiet(ctx)
	if err == nil {
		tree, err = env.Access.Elements(ctx, window, false)
	}
	return !slices.ContainsFunc(tree.Elements, func(e desktop.Element) bool {
		return e.Focused && (e.Role == desktop.RoleField || locate.Pressable(e.Role))
	}), err
}
