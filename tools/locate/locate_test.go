package locate_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"testing"
	"testing/synctest"
	"time"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/locate"
	"reins/tools/tooltest"
)

// withEditor runs a test on virtual time, on a desktop with one window.
func withEditor(t *testing.T, test func(t *testing.T, desk *memory.Desktop, editor *memory.Window, env *tools.Env)) {
	synctest.Test(t, func(t *testing.T) {
		desk, env := tooltest.NewDesktop(t)
		test(t, desk, desk.Open(desktop.Window{Title: "Notes", App: "editor", Bounds: image.Rect(100, 100, 400, 300)}), env)
	})
}

func element(role, name string, y int) desktop.Element {
	return desktop.Element{Role: role, Name: name, Bounds: image.Rect(110, y, 170, y+20)}
}

func named(name string, nth int) locate.Anchor {
	return locate.Anchor{Element: &tools.ElementRef{ElementName: tools.ElementName{Name: name, Nth: nth}}}
}

var black = color.RGBA{A: 0xff}

// paintIcon draws an L, 12 pixels high, at a corner.
func paintIcon(window *memory.Window, corner image.Point) {
	window.Paint(image.Rect(0, 0, 3, 12).Add(corner), black)
	window.Paint(image.Rect(3, 9, 12, 12).Add(corner), black)
}

func TestATitleBeatsAnApplicationWhichBeatsPartOfATitle(t *testing.T) {
	withEditor(t, func(t *testing.T, desk *memory.Desktop, editor *memory.Window, env *tools.Env) {
		desk.Open(desktop.Window{Title: "Sticky", App: "notes"})
		help := desk.Open(desktop.Window{Title: "Editor help", App: "browser"})
		hidden := desk.Open(desktop.Window{Title: "Mail", Hidden: true})
		for name, want := range map[string]*memory.Window{"NOTES": editor, "editor": editor, "help": help} {
			if match, err := locate.Await(tooltest.RunContext(t), env, locate.Anchor{Window: name}, 0, locate.ToAct); err != nil || match.Window != want.Info() {
				t.Errorf("%q is %+v, %v", name, match.Window, err)
			}
		}
		_, err := locate.Await(tooltest.RunContext(t), env, locate.Anchor{Window: "Mail"}, 0, locate.ToAct)
		tooltest.WantError(t, err, `no window's title holds "Mail"`)
		if window, err := locate.FindWindow(env, "Mail"); err != nil || window != hidden.Info() {
			t.Errorf("the hidden window is %+v, %v", window, err)
		}
	})
}

func TestAnAnchorIsAwaitedUntilItsLimitOrAStop(t *testing.T) {
	withEditor(t, func(t *testing.T, desk *memory.Desktop, _ *memory.Window, env *tools.Env) {
		anchor, start := locate.Anchor{Window: "Late"}, time.Now()
		time.AfterFunc(8*time.Second, func() { desk.Open(desktop.Window{Title: "Late"}) })
		if _, err := locate.Await(tooltest.RunContext(t), env, anchor, 5*time.Second, locate.ToAct); !errors.Is(err, tools.ErrGone) || time.Since(start) < 5*time.Second {
			t.Errorf("after %s: %v", time.Since(start), err)
		}
		stopped, cancel := context.WithTimeout(tooltest.RunContext(t), time.Second)
		defer cancel()
		if _, err := locate.Await(stopped, env, anchor, 5*time.Second, locate.ToAct); !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, tools.ErrGone) {
			t.Errorf("a stop gives %v", err)
		}
		if _, err := locate.Await(tooltest.RunContext(t), env, anchor, 5*time.Second, locate.ToAct); err != nil {
			t.Error(err)
		}
	})
}

func TestActingNeedsOneEnabledElementAndWaitingAny(t *testing.T) {
	withEditor(t, func(t *testing.T, _ *memory.Desktop, editor *memory.Window, env *tools.Env) {
		disabled := element("button", "Print", 230)
		disabled.Disabled = true
		editor.SetElements(element("label", "Full name:", 110), element("field", "Full name", 140), element("button", "Add", 170), element("button", "Add", 200), disabled)
		for _, c := range []struct {
			anchor  locate.Anchor
			purpose locate.Purpose
			y       int
			failure string
		}{
			{named("full  NAME:", 0), locate.ToAct, 140, ""},
			{named("Add", 2), locate.ToAct, 200, ""},
			{named("Add", 0), locate.ToWait, 170, ""},
			{named("Pri", 0), locate.ToWait, 230, ""},
			{named("Add", 0), locate.ToAct, 0, "there are 2 of them"},
			{named("Add", 3), locate.ToAct, 0, "there are only 2"},
			{named("Print", 0), locate.ToAct, 0, "it is disabled"},
			{named("Prin", 0), locate.ToAct, 0, `the nearest is the button "Print"`},
		} {
			match, err := locate.Await(tooltest.RunContext(t), env, c.anchor, 0, c.purpose)
			if c.failure != "" {
				tooltest.WantError(t, err, c.failure)
			} else if err != nil || match.Bounds.Min.Y != c.y {
				t.Errorf("%s is at %v, %v", c.anchor.Describe(), match.Bounds, err)
			}
		}
	})
}

func TestACoveredElementIsFoundOnlyInANamedWindow(t *testing.T) {
	withEditor(t, func(t *testing.T, desk *memory.Desktop, editor *memory.Window, env *tools.Env) {
		editor.SetElements(element("button", "Save", 110))
		desk.Open(desktop.Window{Title: "Cover", Bounds: image.Rect(0, 0, 200, 200)})
		anchor := named("Save", 0)
		if _, err := locate.Await(tooltest.RunContext(t), env, anchor, 0, locate.ToAct); !errors.Is(err, tools.ErrGone) {
			t.Errorf("with no window named: %v", err)
		}
		anchor.Window = "Notes"
		if _, err := locate.Await(tooltest.RunContext(t), env, anchor, 0, locate.ToAct); err != nil {
			t.Error(err)
		}
	})
}

func TestWithoutConsentToSeeTheScreenOnlyWindowsServe(t *testing.T) {
	withEditor(t, func(t *testing.T, _ *memory.Desktop, editor *memory.Window, env *tools.Env) {
		editor.SetElements(element("button", "Save", 110))
		env.Has = func(scope hitl.Scope) bool { return scope != hitl.Screen }
		_, err := locate.Await(tooltest.RunContext(t), env, named("Save", 0), 0, locate.ToAct)
		tooltest.WantError(t, err, "may not see the screen")
	})
}
