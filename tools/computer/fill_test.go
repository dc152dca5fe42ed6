package computer_test

import (
	"image"
	"strings"
	"testing"

	"reins/tools/computer"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/tooltest"
)

// The in-memory desktop can only read elements, as Windows and macOS can.
func TestFillClicksAndTypesWhereItCannotSetText(t *testing.T) {
	desk, env := tooltest.NewDesktop(t)
	window := desk.Open(desktop.Window{Title: "Form", Bounds: image.Rect(0, 0, 400, 200)})
	code := desktop.Element{Role: desktop.RoleField, Name: "Code", Value: "old", Bounds: image.Rect(10, 10, 200, 40)}
	send := desktop.Element{Role: desktop.RoleButton, Name: "Send", Bounds: image.Rect(10, 100, 200, 140)}
	header := desktop.Element{Role: "table column header", Name: "Code", Bounds: image.Rect(10, 150, 200, 170)}
	kind := desktop.Element{Role: "combo box", Name: "Kind", Bounds: image.Rect(210, 150, 300, 170)}
	window.SetElements(code, send, header, kind)
	window.OnEvent(func(e memory.Event) {
		switch {
		case e.Kind == desktop.ButtonDown:
			code.Focused = true
		case e.Kind == desktop.KeyDown && e.Key == 'a' && e.Text == "":
			code.Value = ""
		case len(code.Value) < 4:
			code.Value += e.Text
		}
		window.SetElements(code, send, header, kind)
	})
	tool, _ := computer.Tools().Find("fill")
	fill := func(args string) error {
		_, err := tooltest.Call(tooltest.RunContext(t), env, tool, args)
		return err
	}
	if err := fill(`{"element":{"name":"Code"},"text":"new"}`); err != nil || code.Value != "new" {
		t.Errorf("the field holds %q: %v", code.Value, err)
	}
	tooltest.WantError(t, fill(`{"element":{"name":"Code"},"text":"123456"}`), `now holds "1234"`)
	tooltest.WantError(t, fill(`{"element":{"name":"Code"},"text":"a\tb"}`), "use type")
	tooltest.WantError(t, fill(`{"element":{"name":"Send"},"text":"x"}`), "takes no text")
	tooltest.WantError(t, fill(`{"element":{"name":"Kind"},"text":"x"}`), "takes no text")
	if clicks := len(window.Clicks()); clicks != 1 {
		t.Errorf("there were %d clicks", clicks)
	}
}

func TestTypeSaysWhenItCouldNotReadBack(t *testing.T) {
	desk, env := tooltest.NewDesktop(t)
	window := desk.Open(desktop.Window{Title: "Sheet", Bounds: image.Rect(0, 0, 400, 200)})
	window.SetElements(desktop.Element{Role: desktop.RoleCanvas, Focused: true, Bounds: image.Rect(0, 0, 400, 200)})
	tool, _ := computer.Tools().Find("type")
	told, err := tooltest.Call(tooltest.RunContext(t), env, tool, `{"text":"Ann\n"}`)
	if err != nil || !strings.Contains(told, "could not be read back") {
		t.Errorf("got %q, %v", told, err)
	}
}
