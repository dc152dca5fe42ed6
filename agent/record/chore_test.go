package record

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
	"reins/tools/keys"
)

var (
	menu    = desktop.Window{ID: 8, PID: form.PID, Bounds: image.Rect(30, 90, 130, 200)}
	subMenu = desktop.Window{ID: 9, PID: form.PID, Bounds: image.Rect(130, 120, 230, 220)}
	editor  = desktop.Window{ID: 4, PID: 40, Title: "Editor", Bounds: image.Rect(50, 80, 500, 300)}
)

func (s *story) opens(popups ...desktop.Window) *story {
	s.popups = popups
	return s.see()
}

func TestInputComesToTheChoresSteps(t *testing.T) {
	origin := intake.Origin{Command: []string{"editor", "notes.txt"}, Dir: "/home/ada"}
	const launch = "launch {command:editor,args:[notes.txt],cwd:/home/ada}"
	for name, play := range map[string]func(*story){
		"clicks": func(s *story) {
			s.click(50, 100).click(51, 100).see().see().click(50, 100).see().clickWith(desktop.Right, 50, 100).comesTo("click {count:2}", "click", "click {button:right}")
		},
		"a drag and the wheel": func(s *story) {
			s.button(desktop.ButtonPressed, desktop.Left, 50, 100).button(desktop.ButtonReleased, desktop.Left, 400, 100).see()
			s.clickWith(desktop.WheelDown, 50, 100).clickWith(desktop.WheelDown, 52, 100).clickWith(desktop.WheelUp, 52, 100).comesTo("drag", "scroll {dy:2}", "scroll {dy:-1}")
		},
		"a curve": func(s *story) {
			s.happen(event{Tapped: desktop.Tapped{Kind: desktop.ButtonPressed, Button: desktop.Left, At: image.Pt(50, 100)}, path: []image.Point{{80, 250}}})
			s.button(desktop.ButtonReleased, desktop.Left, 100, 100).comesTo("drag!")
		},
		"repeated keys": func(s *story) {
			s.press("down", "down", "enter", "enter").comesTo("key {keys:down,repeat:2}", "key {keys:enter}", "key {keys:enter}")
		},
		"a menu that is pulled down": func(s *story) {
			s.button(desktop.ButtonPressed, desktop.Left, 40, 70).opens(menu).button(desktop.ButtonReleased, desktop.Left, 60, 150).opens().comesTo("click", "click")
		},
		"a submenu that opens under the pointer": func(s *story) {
			s.click(40, 70).opens(menu).pointer = image.Pt(60, 130)
			s.see().opens(subMenu, menu).click(180, 150).opens().comesTo("click", "move", "click")
		},
		"a letter in a menu": func(s *story) {
			s.press("alt+f").opens(menu).types("a").opens().comesTo("key {keys:alt+f}", "key {keys:a}")
		},
		"reins's own input": func(s *story) {
			s.press("f1").tap(desktop.Tapped{Key: 'x', Own: true}).comesTo("key {keys:f1}", "warning")
		},
		"the command's terminal, which got the focus since the last look": func(s *story) {
			s.timeline.terminal = []desktop.WindowID{other.ID}
			s.press("f1").click(400, 100).tap(desktop.Tapped{Kind: desktop.FocusGiven, Window: other.ID}).press("enter").comesTo("key {keys:f1}")
		},
		"the dashboard": func(s *story) {
			s.windows[1].Title = "reins dashboard - Browser"
			s.see().click(400, 100).see().click(50, 100).comesTo("click")
		},
		"the tray": func(s *story) {
			s.press("f1").click(600, 380).opens(desktop.Window{ID: 7, PID: panel.PID, Bounds: image.Rect(500, 200, 640, 370)})
			s.press("down", "enter").tap(desktop.Tapped{Kind: trayUsed}).comesTo("key {keys:f1}")
		},
		"switching windows": func(s *story) {
			s.press("alt+tab").see().click(100, 50).see().click(100, 380).focus = other.ID
			s.see().press("f1").comesTo("key {keys:f1}")
		},
		"a window that is minimized, and one that is closed": func(s *story) {
			s.click(300, 50).windows, s.minimized = []desktop.Window{other}, []desktop.Window{form}
			s.see().click(600, 50).windows = nil
			s.comesTo("key {keys:alt+f4}")
		},
		"a program from the panel": func(s *story) {
			s.click(10, 380).see().starts(editor, origin).press("f1").comesTo(launch, "key {keys:f1}")
		},
		"a program that is never worked in": func(s *story) { s.press("f1").starts(editor, origin).comesTo("key {keys:f1}") },
		"a new window of a running program": func(s *story) {
			s.windows, s.focus = []desktop.Window{editor}, editor.ID
			s.see().press("f1", "f2").comesTo("key {keys:f1}", "key {keys:f2}", "warning")
		},
		"a program that a step starts": func(s *story) {
			s.press("enter").starts(editor, intake.Origin{Command: origin.Command, Ancestors: []int{11, form.PID}}).press("f1").comesTo("key {keys:enter}", "key {keys:f1}")
		},
		"a program that is clicked in before any look has it": func(s *story) {
			s.tap(desktop.Tapped{Kind: desktop.ButtonPressed, Button: desktop.Left, At: image.Pt(330, 280), Window: editor.ID})
			s.button(desktop.ButtonReleased, desktop.Left, 330, 280).starts(editor, origin).comesTo(launch, "click!")
		},
		"a click that is faster than any look": func(s *story) {
			s.click(40, 70).click(140, 210).write(saveItem.Bounds, "Delete all").comesTo("click", "click!")
		},
	} {
		t.Run(name, func(t *testing.T) { play(newStory(t)) })
	}
}

func TestTheWayToTheLockScreenIsNoStep(t *testing.T) {
	actions, _ := newStory(t).press("f1", "super+l").see().timeline.actions(true)
	if len(actions) != 1 || actions[0].args.Keys != "f1" {
		t.Errorf("got %+v", actions)
	}
}

func TestAClickIsAnchoredToWhatWasThereBeforeIt(t *testing.T) {
	renamed := saveItem
	renamed.Name = "Undo"
	blue := color.RGBA{R: 0x30, G: 0x70, B: 0xe0, A: 0xff}
	for name, c := range map[string]struct {
		play func(*story)
		want string
	}{
		"it changes at once": {func(s *story) { s.list(saveItem).click(140, 210).write(saveItem.Bounds, "Undo").list(renamed) }, "Save"},
		"it is highlighted": {func(s *story) {
			s.list(saveItem).paint(saveItem.Bounds, "Save", color.White, blue).see().click(140, 210)
		}, "Save"},
		"it is listed only afterwards":              {func(s *story) { s.see().click(140, 210).list(saveItem) }, "Save"},
		"only what replaced it is listed":           {func(s *story) { s.see().click(140, 210).write(saveItem.Bounds, "Undo").list(renamed) }, ""},
		"only what it replaced is listed":           {func(s *story) { s.list(saveItem).write(saveItem.Bounds, "Undo").see().click(140, 210) }, ""},
		"one character of it has changed meanwhile": {func(s *story) { s.list(saveItem).write(saveItem.Bounds, "Sale").see().click(140, 210) }, ""},
	} {
		s := newStory(t).write(saveItem.Bounds, "Save")
		c.play(s)
		actions, _ := s.see().timeline.actions(false)
		var got []string
		for _, full := range s.timeline.withScenes(actions) {
			got = append(got, full.Before.ControlAt(full.Points[0]).Name)
		}
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNoSceneHasAPixelOfTheMark(t *testing.T) {
	timeline := newStory(t).click(0, 0).timeline
	for _, at := range []image.Point{{10, 10}, {300, 10}, {300, 25}, {600, 10}, {300, 300}} {
		area := timeline.sceneBefore(0, form.ID, []image.Point{at}, nil).Frame.Area
		if area.Overlaps(timeline.mark.Label) || !area.In(timeline.mark.Inside) || at.In(area) == at.In(timeline.mark.Label) {
			t.Errorf("for %v the scene shows %v", at, area)
		}
	}
}

func TestTheReviewDecidesWhatTheScriptHolds(t *testing.T) {
	s := newStory(t).list(nameBox, passBox).types("Ada Lovelace").shows(nameBox, "Ada Lovelace").press("tab").types("hunter22").shows(passBox, "")
	s.focus = other.ID
	s.see().types("unseen words").see()
	r := newReview(t.Context(), &tools.Env{Resources: &tools.RunResources{}}, &s.timeline, nil)
	_, typed, _ := r.summary()
	if len(typed) != 3 || typed[0].Text != "Ada Lovelace" || !typed[1].Secret || !typed[2].Unsure || typed[1].Text+typed[2].Text != "" {
		t.Fatalf("got %+v", typed)
	}
	for _, c := range []struct {
		choices    Choices
		has, lacks string
	}{
		{Choices{}, "secrets: [password, password2]", "unseen"},
		{Choices{Plain: []int{3}}, "unseen words", "password2"},
		{Choices{Secrets: []int{1}}, "password3", "Lovelace"},
		{Choices{Params: map[string]string{"who": "Ada"}}, "{{who}} Lovelace", "unseen"},
		{Choices{Params: map[string]string{"what": "unseen words"}}, "{{what}}", "password2"},
		{Choices{Plain: []int{2}}, "text 2 is a password", "steps"},
		{Choices{Secrets: []int{4}}, "there is no text 4", "steps"},
		{Choices{Params: map[string]string{"a b": "Ada"}}, "a name of letters and digits", "steps"},
		{Choices{Params: map[string]string{"city": "Rome"}}, "nowhere", "steps"},
	} {
		script, err := r.script(c.choices)
		got := string(script)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) || strings.Contains(got, "hunter") {
			t.Errorf("with %+v, got:\n%s", c.choices, got)
		}
	}
}

func TestAnyInputComesToValidStepsThatKeepThePassword(t *testing.T) {
	for seed := range uint64(80) {
		s, random := newStory(t), rand.New(rand.NewPCG(seed, 0))
		pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
		moves := []func(){
			func() { s.types(pick("a", "Ada", " ", "é世")) },
			func() {
				s.press(pick("backspace", "left", "home", "delete", "ctrl+a", "tab", "enter", "alt+tab", "super"))
			},
			func() { s.tap(desktop.Tapped{Key: firstDeadKey + desktop.Key(random.IntN(20))}) },
			func() { s.pastes(pick("", "Ada", "two\nlines")) },
			func() {
				s.button(desktop.ButtonPressed+desktop.TapKind(random.IntN(2)), desktop.Button(1+random.IntN(10)), random.IntN(640), random.IntN(400))
			},
			func() { s.shows(nameBox, pick("", "Ada", "A[da]")) },
			func() { s.shows(passBox, "") },
			func() { s.press("f1").types("hunter22").shows(passBox, "").press("f1") },
			func() { s.list(nameBox, passBox) },
			func() { s.opens([]desktop.Window{menu, subMenu}[:random.IntN(3)]...) },
			func() { s.tap(desktop.Tapped{Kind: trayUsed}) },
		}
		for range 25 {
			moves[random.IntN(len(moves))]()
		}
		actions, _ := s.see().timeline.actions(seed%2 == 0)
		for a := range s.timeline.withScenes(actions) {
			if _, err := keys.Parse(a.args.Keys); a.tool == "key" && err != nil || a.tool == "type" && a.text == "" && a.secrecy == plain {
				t.Errorf("seed %d: %+v is no step", seed, a)
			}
			if strings.Contains(a.text, "hunter") && a.secrecy == plain {
				t.Errorf("seed %d: the password is plain", seed)
			}
		}
	}
}
