package computer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

// aimKeys is the Aim of an action that types text, which may be "".
func aimKeys(ctx context.Context, env *tools.Env, text string) (aim tools.Aim, err error) {
	aim.Window, err = env.Seat.IntendedWindow(ctx, nil)
	if err != nil {
		aim.Secrets, aim.Unsure = splitAtFieldChanges(text), true
		return aim, err
	}
	name := locate.WindowName(env, aim.Window)
	aim.Replay = func() tools.Replay { return tools.Replay{Window: name} }
	if parts := splitAtFieldChanges(text); len(parts) > 0 {
		secret, err := mayBePassword(ctx, env, aim.Window, !strings.HasPrefix(text, parts[0]) || len(parts) > 1)
		aim.Unsure = err != nil && !errors.Is(err, desktop.ErrNoTree)
		if secret || aim.Unsure {
			aim.Secrets = parts
		}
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
