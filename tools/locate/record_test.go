package locate_test

import (
	"errors"
	"image"
	"strings"
	"testing"
	"time"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/locate"
	"reins/tools/tooltest"
)

func at(role, name string, x, y int) desktop.Element {
	return desktop.Element{Role: role, Name: name, Bounds: image.Rect(x, y, x+60, y+20)}
}

// record returns the target of a point as a script has it.
func record(t *testing.T, env *tools.Env, window *memory.Window, point image.Point) locate.Target {
	ctx, scene := tooltest.RunContext(t), locate.SceneOf(env)
	scene.AddPixels(env, point, window.Info())
	scene.AddTree(ctx, env, window.Info())
	target := scene.Record(ctx, env, point, "").Target()
	target.Or = target.Or[:max(0, len(target.Or)-1)]
	return target
}

func waysOf(target locate.Target) string {
	target.Window = ""
	ways := []string{target.Describe()}
	for _, way := range target.Or {
		ways = append(ways, way.Describe())
	}
	return strings.Join(ways, ", or ")
}

func TestATargetIsKeptInSeveralWaysAndNeverByData(t *testing.T) {
	withEditor(t, func(t *testing.T, _ *memory.Desktop, editor *memory.Window, env *tools.Env) {
		editor.SetElements(
			at("button", "Save", 110, 105),
			at("label", "City:", 110, 130), at("field", "City", 180, 130),
			at("label", "Amount", 110, 155), at("field", "", 180, 155), at("button", "Amount", 320, 105),
			at("table cell", "Acme", 110, 180), at("table cell", "2027-01-04", 180, 180), at("table cell", "491.17", 250, 180), at("button", "Edit", 320, 180),
			at("table cell", "Bolt", 110, 205), at("button", "Edit", 320, 205),
			at("button", "Add", 110, 250), at("button", "Add", 250, 250))
		paintIcon(editor, image.Pt(130, 108))
		paintIcon(editor, image.Pt(270, 184))
		editor.Paint(image.Rect(140, 108, 150, 112), black)
		for point, want := range map[image.Point]string{
			{115, 110}: `the button "Save", or the text "Save", or an image`,
			{200, 140}: `the field "City", or the field near "City"`,
			{200, 160}: `the field near "Amount"`,
			{275, 190}: `the table cell near "Acme" (number 2)`,
			{330, 210}: `the button "Edit" near "Bolt"`,
			{260, 260}: `the button "Add" (number 2)`,
		} {
			target := record(t, env, editor, point)
			if got := waysOf(target); got != want {
				t.Errorf("%v is recorded as %s, want %s", point, got, want)
			}
			if _, match, err := target.Await(tooltest.RunContext(t), env, 0); err != nil || !point.In(match.Bounds) {
				t.Errorf("%s is found at %v, %v", want, match.Bounds, err)
			}
		}
	})
}

func TestAWeakerWayNeitherBeatsALateControlNorLandsOnAnother(t *testing.T) {
	withEditor(t, func(t *testing.T, _ *memory.Desktop, editor *memory.Window, env *tools.Env) {
		editor.SetElements(at("button", "Send", 110, 110))
		paintIcon(editor, image.Pt(130, 114))
		target := record(t, env, editor, image.Pt(120, 120))
		disabled := at("button", "Send", 110, 200)
		disabled.Disabled = true
		for name, c := range map[string]struct {
			now, later []desktop.Element
			y          int // 0 if the run must stop
		}{
			"late":                          {now: []desktop.Element{at("link", "Send", 110, 150)}, later: []desktop.Element{at("button", "Send", 110, 200)}, y: 200},
			"now a link":                    {now: []desktop.Element{at("link", "Send", 110, 150)}, y: 150},
			"nameless, with the same look":  {now: []desktop.Element{at("button", "", 110, 110)}, y: 110},
			"another with the same look":    {now: []desktop.Element{at("button", "Delete", 110, 110)}},
			"a heading with the same words": {now: []desktop.Element{at("heading", "Send", 110, 150)}},
			"a longer name":                 {now: []desktop.Element{at("button", "Send all", 110, 150)}},
			"disabled":                      {now: []desktop.Element{disabled, at("button", "", 110, 110)}},
		} {
			editor.SetElements(c.now...)
			if c.later != nil {
				time.AfterFunc(8*time.Second, func() { editor.SetElements(c.later...) })
			}
			_, match, err := target.Await(tooltest.RunContext(t), env, 10*time.Second)
			if c.y == 0 && !errors.Is(err, tools.ErrGone) || c.y > 0 && (err != nil || match.Bounds.Min.Y != c.y) {
				t.Errorf("%s: found at %v, %v", name, match.Bounds, err)
			}
		}
	})
}

func TestAFieldIsNotFoundByAnotherFieldsLabel(t *testing.T) {
	withEditor(t, func(t *testing.T, _ *memory.Desktop, editor *memory.Window, env *tools.Env) {
		editor.SetElements(at("label", "Name", 110, 110), at("field", "", 180, 110), at("label", "City", 250, 110), at("field", "", 320, 110))
		target := record(t, env, editor, image.Pt(200, 120))
		editor.SetElements(at("label", "Name", 110, 110), at("label", "City", 250, 110), at("field", "", 320, 110))
		if _, match, err := target.Await(tooltest.RunContext(t), env, 0); !errors.Is(err, tools.ErrGone) {
			t.Errorf("%s is found at %v, %v", waysOf(target), match.Bounds, err)
		}
	})
}

func TestARecordedImageIsFoundAfterItsWindowMovedButNotTwice(t *testing.T) {
	withEditor(t, func(t *testing.T, _ *memory.Desktop, editor *memory.Window, env *tools.Env) {
		editor.SetElements(at("button", "Save", 110, 110))
		paintIcon(editor, image.Pt(200, 150))
		target := record(t, env, editor, image.Pt(205, 155))
		editor.MoveTo(image.Pt(300, 200))
		if _, match, err := target.Await(tooltest.RunContext(t), env, 0); err != nil || locate.Center(match.Bounds) != image.Pt(405, 255) {
			t.Errorf("it is found at %v, %v", match.Bounds, err)
		}
		paintIcon(editor, image.Pt(400, 350))
		_, _, err := target.Await(tooltest.RunContext(t), env, 0)
		tooltest.WantError(t, err, "it shows in 2 places")
	})
}

func TestAWindowIsKnownByItsTitleAndKind(t *testing.T) {
	withEditor(t, func(t *testing.T, desk *memory.Desktop, _ *memory.Window, env *tools.Env) {
		sheet := desk.Open(desktop.Window{Title: "*Untitled 12 - Calc", App: "Soffice"})
		save := desk.Open(desktop.Window{Title: "Untitled 12 - Calc", App: "Soffice", Kind: desktop.Dialog})
		desk.Open(desktop.Window{Title: "Save a copy", App: "Soffice", Kind: desktop.Dialog})
		for name, want := range map[string]*memory.Window{
			"Untitled * - Calc (window)": sheet, "* (Soffice window)": sheet, "* - calc (dialog)": save, "Save (dialog)": nil, "Save a copy (window)": nil, "* (Thunar dialog)": nil,
		} {
			window, err := locate.FindWindow(env, name)
			if want == nil && err == nil || want != nil && window != want.Info() {
				t.Errorf("%s is %+v, %v", name, window, err)
			}
		}
	})
}

func TestANameFitsOnlyItsOwnDocument(t *testing.T) {
	for _, c := range []struct {
		name, title string
		fits        bool
	}{
		{"/a/memo.txt (Pad window)", "*/a/memo.txt", true},
		{"/a/memo.txt (Pad window)", "/a/bob.txt", false},
		{"/a/memo.txt (Pad window)", "/b/memo.txt", false},
		{"/a/memo.txt (Pad saved window)", "/a/memo.txt", true},
		{"/a/memo.txt (Pad saved window)", "*/a/memo.txt", false},
		{"memo * (saved window)", "memo 2", true},
		{"memo * (saved window)", "memo 2 •", false},
		{"/my files/reply 2.odt - Pad (window)", "reply 2.odt - Pad", true},
		{"/my files/reply 2.odt - Pad (window)", "Untitled 1 - Pad", false},
		{"/a/* (window)", "Untitled", false},
	} {
		name, _ := locate.ParseWindowName(c.name)
		if name.String() != c.name || name.Fits(locate.WindowName{Title: c.title, App: "Pad"}) != c.fits {
			t.Errorf("%s is read as %+v, and its fitting %q must be %t", c.name, name, c.title, c.fits)
		}
	}
}

func TestWhatChangesInATitleIsLeftOut(t *testing.T) {
	for title, want := range map[string]string{
		"Untitled 1 - Writer":               "Untitled * - Writer",
		"Inbox (3) - Mail":                  "Inbox* - Mail",
		"(12) Chat":                         "*Chat",
		"Terminal - ada@desk: ~/letters":    "Terminal - ada@desk: ~/letters",
		"Tip of the Day: 1/225":             "Tip of the Day: *",
		"Diary, Monday 4 January 2027 9:30": "Diary, *",
		"Order 17 - Shop":                   "Order 17 - Shop",
		"Order (17) of 2027-01-04":          "Order (17) of *",
		"Invoice 2027-0042, May 2027":       "Invoice 2027-0042, *",
		"Invoice 4711 May 4, 2027":          "Invoice 4711 *",
		"Ticket 12-34-56 at 4:05 PM":        "Ticket 12-34-56 at *",
		"Mail, 3 unread":                    "Mail, * unread",
		"Copying 40%":                       "Copying *",
		"sales.csv - Calc":                  "sales.csv - Calc",
	} {
		if got := (locate.WindowName{Title: title}).Lasting(func(number string) bool { return number == "1" || number == "1/225" }).Title; got != want {
			t.Errorf("%q lasts as %q, want %q", title, got, want)
		}
	}
}

func TestNoControlIsNumberedInAListWithGaps(t *testing.T) {
	window := desktop.Window{ID: 1, Title: "Notes", Bounds: image.Rect(100, 100, 400, 300)}
	tree := desktop.Tree{Partial: true, Elements: []desktop.Element{at("button", "Add", 110, 150), at("button", "Add", 110, 250)}}
	scene := locate.Scene{Windows: []desktop.Window{window}, Trees: map[desktop.WindowID]desktop.Tree{window.ID: tree}}
	if target := scene.Record(t.Context(), tooltest.NewEnv(t), image.Pt(120, 260), "").Target(); !target.IsWindow() {
		t.Errorf("it is recorded as %s", waysOf(target))
	}
}
