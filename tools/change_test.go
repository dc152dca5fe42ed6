package tools_test

import (
	"image"
	"testing"
	"testing/synctest"

	"reins/hitl"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/tooltest"
)

func TestAChangeIsToldInOneLine(t *testing.T) {
	focusOn := func(control desktop.Element) func(*memory.Desktop, *memory.Window) {
		return func(_ *memory.Desktop, notes *memory.Window) {
			control.Focused, control.Bounds = true, image.Rect(0, 0, 50, 20)
			notes.SetElements(control)
			notes.Paint(control.Bounds, desktop.RingColor)
		}
	}
	for name, c := range map[string]struct {
		effect func(*memory.Desktop, *memory.Window)
		blind  bool
		want   string
	}{
		"nothing": {
			effect: func(*memory.Desktop, *memory.Window) {},
			want:   `The screen is unchanged by the last action: it had no visible effect, or the application is slow. The focus is in "Notes".`,
		},
		"a dialog, and a splash": {
			effect: func(desk *memory.Desktop, _ *memory.Window) {
				desk.Open(desktop.Window{Title: "Starting", Kind: desktop.Splash})
				desk.Open(desktop.Window{Title: "Save\nAs"})
			},
			want: `Opened "Save\nAs". The focus moved to "Save\nAs".`,
		},
		"the last window closes": {
			effect: func(_ *memory.Desktop, notes *memory.Window) { notes.Close() },
			want:   `Closed "Notes". No window has the focus.`,
		},
		"a field": {
			effect: focusOn(desktop.Element{Role: desktop.RoleField, Name: "City", Value: "Köln"}),
			want:   `The focus is in "Notes", on the field "City", which holds "Köln".`,
		},
		"a password": {
			effect: focusOn(desktop.Element{Role: desktop.RolePassword, Value: "hunter2"}),
			want:   `The focus is in "Notes", on the password.`,
		},
		"a terminal": {
			effect: focusOn(desktop.Element{Role: desktop.RoleTerminal, Value: "1\n2\n3\n4\n$ \n\n"}),
			want:   `The focus is in "Notes", on the terminal, which ends in "3\n4\n$".`,
		},
		"a control with no name":    {effect: focusOn(desktop.Element{Role: desktop.RoleButton}), want: `The focus is in "Notes".`},
		"no consent for the screen": {effect: focusOn(desktop.Element{Role: desktop.RoleField, Value: "private"}), blind: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				desk, env := tooltest.NewDesktop(t)
				env.Has = func(hitl.Scope) bool { return !c.blind }
				ctx, notes := tooltest.RunContext(t), desk.Open(desktop.Window{Title: "Notes"})
				before := env.Mark(ctx)
				if err := env.Seat.Key(ctx, []desktop.Key{desktop.F1}, 0, 1); err != nil {
					t.Fatal(err)
				}
				c.effect(desk, notes)
				change, err := env.ChangeSince(ctx, before)
				if err != nil || change.String() != c.want {
					t.Errorf("got %q and the error %v, want %q", change, err, c.want)
				}
			})
		})
	}
}
