package memory_test

import (
	"errors"
	"image"
	"testing"
	"testing/synctest"

	"reins/tools/desktop"
	"reins/tools/desktop/memory"
)

// Input, pixels and the ring are covered by the conformance suite in cmd/reins/e2e/platforms.

func TestTheFocusFollowsClicksAndClosingWindows(t *testing.T) {
	desk := memory.New()
	back := desk.Open(desktop.Window{})
	front := desk.Open(desktop.Window{Bounds: image.Rect(0, 0, 100, 100)})
	hidden := desk.Open(desktop.Window{Hidden: true})
	person := desk.Person()
	person.Press('a')
	person.Click(image.Pt(200, 200))
	person.Click(image.Pt(50, 50)) // the first click has raised the back window over this point
	person.Press(desktop.Shift, 'b')
	person.Press(desktop.Ctrl, 's')
	back.Close()
	person.Press('c')
	if front.Text() != "ac" || back.Text() != "B" || len(back.Clicks()) != 2 || len(hidden.Events()) != 0 {
		t.Errorf("the front window got %v, the back one %v, and the hidden one %v", front.Events(), back.Events(), hidden.Events())
	}
}

func TestAFrozenDesktopAnswersOnceThawedOrLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		desk := memory.New()
		blockedCall := func() <-chan error {
			answer := make(chan error, 1)
			go func() { answer <- desk.Sync() }()
			synctest.Wait()
			if len(answer) > 0 {
				t.Error("a frozen desktop answered")
			}
			return answer
		}
		thaw := desk.Freeze()
		answer := blockedCall()
		thaw()
		if err := <-answer; err != nil {
			t.Errorf("after the thaw: %v", err)
		}
		desk.Freeze()
		answer = blockedCall()
		desk.Close()
		if err := <-answer; !errors.Is(err, memory.ErrGone) {
			t.Errorf("after the loss: %v", err)
		}
	})
}

func TestAWindowHasATreeOnlyOnceItHasElements(t *testing.T) {
	desk := memory.New()
	window := desk.Open(desktop.Window{})
	if _, err := desk.Elements(t.Context(), window.Info(), false); !errors.Is(err, desktop.ErrNoTree) {
		t.Errorf("with no elements: %v", err)
	}
	window.SetElements(desktop.Element{Name: "OK"}, desktop.Element{Name: "Cancel"})
	tree, err := desk.Elements(t.Context(), window.Info(), false)
	if err != nil || len(tree.Elements) != 2 || tree.Elements[1].Name != "Cancel" || tree.Elements[0].Ref == tree.Elements[1].Ref {
		t.Errorf("got %v, %v", tree, err)
	}
}
