package locate_test

import (
	"image"
	"testing"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/locate"
	"reins/tools/tooltest"
)

func TestALabelIsTheOneSpotThatIsMeant(t *testing.T) {
	changed := func(e desktop.Element, change func(*desktop.Element)) desktop.Element {
		change(&e)
		return e
	}
	first, second := element("button", "Save", 110), element("button", "Save", 150)
	inMenu := changed(element("menu item", "Save…", 150), func(e *desktop.Element) { e.InMenu = true })
	for name, c := range map[string]struct {
		elements []desktop.Element
		// failure is empty if the last element is meant.
		failure string
	}{
		"the whole text, not a part":   {elements: []desktop.Element{element("button", "Save as", 110), second}},
		"a control, not a heading":     {elements: []desktop.Element{element("label", "Save", 110), second}},
		"words, not a tool bar's icon": {elements: []desktop.Element{changed(first, func(e *desktop.Element) { e.InToolBar = true }), second}},
		"an open menu's item":          {elements: []desktop.Element{first, inMenu}},
		"a part if there is no other":  {elements: []desktop.Element{element("label", "Unsaved", 110), element("button", "SAVE all", 150)}},
		"two alike":                    {[]desktop.Element{first, second}, `2 places (button at 140,120 in "Notes"; button at 140,160 in "Notes")`},
		"disabled":                     {[]desktop.Element{changed(first, func(e *desktop.Element) { e.Disabled = true })}, "it is disabled"},
		"outside an open menu":         {[]desktop.Element{first, changed(inMenu, func(e *desktop.Element) { e.Name = "Quit" })}, "the menu that is open"},
		"a password":                   {[]desktop.Element{changed(element("password", "", 110), func(e *desktop.Element) { e.Value = "Save" })}, "was not found"},
	} {
		t.Run(name, func(t *testing.T) {
			withEditor(t, func(t *testing.T, _ *memory.Desktop, editor *memory.Window, env *tools.Env) {
				editor.SetElements(c.elements...)
				match, err := locate.Await(tooltest.RunContext(t), env, locate.Anchor{Label: "Save"}, 0, locate.ToAct)
				if c.failure != "" {
					tooltest.WantError(t, err, c.failure)
				} else if want := c.elements[len(c.elements)-1].Bounds; err != nil || match.Bounds != want {
					t.Errorf("it is at %v, %v; want %v", match.Bounds, err, want)
				}
			})
		})
	}
}

func TestALabelUnderAnotherWindowDoesNotShow(t *testing.T) {
	withEditor(t, func(t *testing.T, desk *memory.Desktop, editor *memory.Window, env *tools.Env) {
		editor.SetElements(element("button", "Save", 110))
		cover := desk.Open(desktop.Window{Title: "Cover", Bounds: image.Rect(90, 90, 200, 200)})
		cover.SetElements(element("button", "Other", 150))
		_, err := locate.Await(tooltest.RunContext(t), env, locate.Anchor{Label: "Save"}, 0, locate.ToAct)
		tooltest.WantError(t, err, "was not found")
	})
}

func TestAnItemUnderALongMenusScrollArrowDoesNotShow(t *testing.T) {
	withEditor(t, func(t *testing.T, desk *memory.Desktop, editor *memory.Window, env *tools.Env) {
		bottom := desk.Bounds().Max.Y
		items := []desktop.Element{element("menu item", "First", 0), element("menu item", "Shown", bottom-50), element("menu item", "Hidden", bottom-22), element("menu item", "Last", bottom+200)}
		for i := range items {
			items[i].InMenu = true
		}
		editor.SetElements(items...)
		if _, err := locate.Await(tooltest.RunContext(t), env, locate.Anchor{Label: "Shown"}, 0, locate.ToAct); err != nil {
			t.Error(err)
		}
		_, err := locate.Await(tooltest.RunContext(t), env, locate.Anchor{Label: "Hidden"}, 0, locate.ToAct)
		tooltest.WantError(t, err, "scroll brings more")
	})
}
