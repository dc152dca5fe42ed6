package record

import (
	"image"
	"strings"
	"testing"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

func TestKeysComeToTheirFinalText(t *testing.T) {
	const acute, diaeresis = firstDeadKey + 1, firstDeadKey + 7
	cell := desktop.Element{Ref: "cell", Role: desktop.RoleCell, Editable: true}
	dead := func(s *story, key desktop.Key) *story { return s.tap(desktop.Tapped{Key: key}) }
	for name, play := range map[string]func(*story){
		"backspace, with the click that entered the field": func(s *story) {
			s.click(150, 80).types("Adx").press("backspace").types("a").shows(nameBox, "Ada").comesTo("fill Ada")
		},
		"caret moves": func(s *story) {
			s.types("elo").press("left").types("l").press("home").types("H").press("end").shows(nameBox, "Hello").comesTo("fill Hello")
		},
		"caret moves in a document": func(s *story) {
			s.types("helo").press("left").types("l").press("end").shows(nameBox, "old\nhello").comesTo("type hello")
		},
		"Home in a line that had text": func(s *story) {
			s.types("end").press("home").types("go ").shows(nameBox, "x\ngo oldend").comesTo("type end", "key {keys:home}", "type go ")
		},
		"arrows in a sheet": func(s *story) {
			s.types("12").shows(cell, "12").press("left").types("34").shows(cell, "34").comesTo("type 12", "key {keys:left}", "type 34")
		},
		"dead keys": func(s *story) {
			dead(dead(dead(s, acute).types("e"), diaeresis).types("U"), acute).types(" ").shows(nameBox, "éÜ'").comesTo("fill éÜ'")
		},
		"the compose key in a field":                func(s *story) { dead(s, composeKey).types("ss").shows(nameBox, "ß").comesTo("fill ß") },
		"the compose key where nothing can be read": func(s *story) { dead(s, composeKey).types("ss").comesTo("type ss!") },
		"an input method":                           func(s *story) { s.types("nihao ").shows(nameBox, "你好").comesTo("fill 你好") },
		"an accepted completion": func(s *story) {
			s.types("Ber").shows(nameBox, "Ber[lin]").press("enter").comesTo("fill Berlin", "key {keys:enter}")
		},
		"a completion in a cell": func(s *story) {
			s.types("Ap").shows(cell, "Ap[ple]").press("enter").comesTo("type Apple", "key {keys:enter}")
		},
		"backspace that takes a completion away": func(s *story) { s.types("Bern").press("backspace").shows(nameBox, "Bern").comesTo("fill Bern") },
		"text added to other data": func(s *story) {
			s.shows(nameBox, "No. 7").types("-draft").shows(nameBox, "No. 7-draft").comesTo("type -draft")
		},
		"an edit of what was there": func(s *story) {
			s.shows(nameBox, "Adam").press("backspace").types("ir").shows(nameBox, "Adair").comesTo("fill Adair")
		},
		"a slow field that Enter then clears": func(s *story) {
			s.press("ctrl+a").types("Lovel").shows(nameBox, "Love").types("ace").press("enter").shows(nameBox, "").comesTo("fill Lovelace", "key {keys:enter}")
		},
		"a field that lags":    func(s *story) { s.types("Total").shows(nameBox, "Tot").comesTo("fill Total") },
		"a paste from outside": func(s *story) { s.types("No. ").pastes("4711").shows(nameBox, "No. 4711").comesTo("fill No. 4711") },
		"a paste of what a step copied": func(s *story) {
			s.press("ctrl+c").tap(desktop.Tapped{Kind: desktop.Copied, PID: form.PID}).pastes("4711").shows(nameBox, "4711").comesTo("key {keys:ctrl+c}", "key {keys:ctrl+v}")
		},
		"a paste that enters no text": func(s *story) { s.pastes("/home/ada/file").shows(saveItem, "").comesTo("key {keys:ctrl+v}!") },
		"a field that the person passed before it was read": func(s *story) {
			filled := nameBox
			filled.Value = "Ada"
			s.types("Ada").press("tab").list(filled, passBox).comesTo("type Ada", "key {keys:tab}")
		},
	} {
		t.Run(name, func(t *testing.T) { play(newStory(t).list(nameBox, passBox)) })
	}
}

func TestAShortcutIsNamedAsTheApplicationTakesIt(t *testing.T) {
	ctrl, ctrlShift := desktop.Held{Ctrl: true}, desktop.Held{Ctrl: true, Shift: true}
	for want, key := range map[string]desktop.Tapped{
		"ctrl+s":       {Key: desktop.KeyFor('ы'), Base: 's', Held: ctrl},
		"ctrl+q":       {Key: 'Q', Base: 'q', Held: ctrl},
		"ctrl+shift+t": {Key: 'T', Base: 't', Held: ctrlShift},
		"ctrl++":       {Key: '+', Base: '=', Held: ctrlShift},
		"shift+tab":    {Key: desktop.Tab, Base: desktop.Tab, Held: desktop.Held{Shift: true}},
		"super":        {Key: desktop.Super, Base: desktop.Super},
		"":             {Key: 0x1008ff41},
	} {
		if got := chordOf(key); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATextIsPlainOnlyIfItWasSeenToShow(t *testing.T) {
	const secret = "hunter22"
	in := func(s *story, echoes ...intake.Echo) *story {
		s.terminals = nil
		for i, echo := range echoes {
			s.terminals = append(s.terminals, intake.Terminal{Device: strings.Repeat("t", i+1), Echo: echo})
		}
		return s
	}
	for name, play := range map[string]func(*story){
		"a password field": func(s *story) { s.list(passBox).types(secret).shows(passBox, "").comesTo("fill password") },
		"a second run in it": func(s *story) {
			s.list(passBox).types("hunt").shows(passBox, "").press("f1").types("er22").shows(passBox, "").comesTo("fill password", "key {keys:f1}", "type password")
		},
		"a pasted password": func(s *story) { s.list(passBox).pastes(secret).shows(passBox, "").comesTo("fill password") },
		"a revealed password": func(s *story) {
			revealed := nameBox
			revealed.Name = "Password:"
			s.list(revealed).types(secret).shows(revealed, secret).comesTo("fill password")
		},
		"a password like the name, in an application that lags": func(s *story) {
			s.list(nameBox, passBox).types("admin").shows(nameBox, "admin").press("tab").types("admin").shows(nameBox, "admin").comesTo("fill admin", "key {keys:tab}", "type unsure")
		},
		"letters in a window that tells nothing": func(s *story) { s.types("Rotterdam").write(nameBox.Bounds, "Rotterdam").comesTo("type Rotterdam") },
		"stars there":                            func(s *story) { s.types(secret).write(nameBox.Bounds, "********").comesTo("type unsure") },
		"stars with a word on their strength": func(s *story) {
			s.types(secret).write(nameBox.Bounds, "********").write(passBox.Bounds, "Quite weak").comesTo("type unsure")
		},
		"stars that the last digit takes away": func(s *story) {
			s.types("47111").write(nameBox.Bounds, "*****").see().types("2").write(nameBox.Bounds, "Welcome back").comesTo("type unsure")
		},
		"a text that is recognized in a window where much has changed": func(s *story) {
			seen := []string{"Home Desktop tmp", "/tmp/receipts/marcb.pdf"}
			s.timeline.recognize = func(desktop.Frame) (text string) { text, seen = seen[0], seen[1:]; return text }
			s.types("/tmp/receipts/march.pdf")
			for y := 60; y < 240; y += 25 {
				s.write(image.Rect(30, y, 300, y+25), "Some file")
			}
			s.comesTo("type /tmp/receipts/march.pdf")
		},
		"the same stars as before, while the name is drawn late": func(s *story) {
			s.write(passBox.Bounds, "********").see().types("alice").press("tab").see().types(secret).write(nameBox.Bounds, "alice").comesTo("type unsure", "key {keys:tab}", "type unsure")
		},
		"nothing there":       func(s *story) { s.types(secret).comesTo("type unsure") },
		"a terminal's prompt": func(s *story) { in(s, intake.EchoShown).types("ls -l").comesTo("type ls -l") },
		"a terminal with its echo off, after the person typed ahead": func(s *story) {
			in(in(s, intake.EchoShown).types("hunt").see(), intake.EchoHidden).types("er22").comesTo("type password")
		},
		"a command that turns the echo off": func(s *story) {
			in(in(s, intake.EchoShown).types("sudo ls").see().press("enter"), intake.EchoHidden).comesTo("type sudo ls", "key {keys:enter}")
		},
		"ssh beside an idle tab, and its answer": func(s *story) {
			in(s, intake.EchoUnknown, intake.EchoShown).types("hunter2").see().types("2").write(nameBox.Bounds, "Last login: today").comesTo("type unsure")
		},
		"a command over ssh": func(s *story) {
			in(s, intake.EchoUnknown).types("uptim").write(nameBox.Bounds, "uptim").see().types("e").comesTo("type uptime")
		},
	} {
		t.Run(name, func(t *testing.T) { play(newStory(t)) })
	}
}
