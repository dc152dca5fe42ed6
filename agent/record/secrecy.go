package record

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// secrecy is what is known of whether a text is a password. A text is plain only if it was seen to show.
type secrecy int

const (
	plain secrecy = iota
	unsure
	password
)

// isPasswordField also knows one whose text the person has revealed.
func isPasswordField(e desktop.Element) bool {
	name := strings.ToLower(e.Name)
	return e.Role == desktop.RolePassword || e.Role == desktop.RoleField && (strings.Contains(name, "passw") || strings.Contains(name, "passphrase"))
}

// destination finds where texts went, and whether they showed there.
func (t typist) destination(texts []string) (desktop.Element, secrecy) {
	longest := slices.MaxFunc(append(texts, ""), func(a, b string) int { return len(a) - len(b) })
	shownIn, shown := t.elementShowing(longest)
	during := slices.DeleteFunc(slices.Clone(t.readings), func(r reading) bool { return r.parting || r.from <= t.first || r.to > t.next })
	hidden := slices.IndexFunc(during, func(r reading) bool { return isPasswordField(r.element) })
	echoes := t.terminalEchoes()
	switch {
	case shown && isPasswordField(shownIn):
		return shownIn, password
	case shown && shownIn.Ref != t.earlierField && shownIn.Role != desktop.RoleTerminal:
		return shownIn, plain
	case hidden >= 0:
		return during[hidden].element, password
	case echoes[intake.EchoHidden] && len(echoes) == 1:
		return desktop.Element{}, password
	case shown && !echoes[intake.EchoHidden]:
		return shownIn, plain
	}
	// An input method or a paste makes a text that is not that of the keys.
	if n := len(during); n > 0 && during[n-1].element.Editable && t.hasSettled(during[n-1]) && t.changed(during[n-1]) {
		return during[n-1].element, plain
	}
	if field, found := t.passwordFieldSoonAfter(); found {
		return field, password
	}
	return desktop.Element{}, t.secrecyByEcho(strings.Join(texts, ""), echoes)
}

// elementShowing returns the element in which a text has appeared. A beginning will do, as Enter may have taken the rest away.
func (t typist) elementShowing(text string) (desktop.Element, bool) {
	if text == "" {
		return desktop.Element{}, false
	}
	for _, r := range t.readings {
		if holds(r.text.Content, text) && t.changed(r) {
			return r.element, true
		}
	}
	const shortestBeginning = 4
	runes := []rune(text)
	beginning := string(runes[:min(len(runes), max(shortestBeginning, len(runes)/3))])
	for _, r := range t.readings {
		if r.to <= t.next && holds(r.text.Content, beginning) && t.changed(r) {
			return r.element, true
		}
	}
	return t.surveyShowing(text)
}

// changed reports whether a reading differs from the last one of its element before the run.
func (t typist) changed(r reading) bool {
	for _, earlier := range slices.Backward(t.timeline.readings) {
		if earlier.to <= t.first && earlier.element.Ref == r.element.Ref {
			return earlier.text != r.text
		}
	}
	return r.text.Content != ""
}

// surveyShowing finds a field that the person passed through too fast for a reading.
func (t typist) surveyShowing(text string) (desktop.Element, bool) {
	before, after := t.surveysAround(t.window.ID, t.first)
	if len(before) == 0 {
		return desktop.Element{}, false
	}
	for _, s := range after {
		gained := slices.DeleteFunc(slices.Clone(s.tree.Elements), func(e desktop.Element) bool {
			had := func(old desktop.Element) bool { return old.Ref == e.Ref && old.Value == e.Value }
			return !e.Editable || e.Role == desktop.RolePassword || bare(e.Value) != bare(text) || e.Value == "" || slices.ContainsFunc(before[0].tree.Elements, had)
		})
		// Beside a password field, a name and its password may be the same.
		if len(gained) == 1 && gained[0].Ref != t.earlierField {
			return gained[0], true
		}
	}
	return desktop.Element{}, false
}

// passwordFieldSoonAfter is for an application that was too slow to tell of its focus during the run.
func (t typist) passwordFieldSoonAfter() (desktop.Element, bool) {
	at := slices.IndexFunc(t.readings, func(r reading) bool { return r.from > t.last && !r.parting })
	if at < 0 || t.readings[at].element.Role != desktop.RolePassword || t.leftBy.chord != "enter" {
		return desktop.Element{}, false
	}
	return t.readings[at].element, true
}

// terminalEchoes returns the states that the window's terminals were in during the run. If one of them hid
// the input at some moment, the states that it had before do not count: the person may have typed ahead.
func (t typist) terminalEchoes() map[intake.Echo]bool {
	byDevice := map[string]intake.Echo{}
	for _, l := range t.looksBetween(t.first, t.next) {
		for _, terminal := range l.terminals {
			if l.focus == t.window.ID && byDevice[terminal.Device] != intake.EchoHidden {
				byDevice[terminal.Device] = terminal.Echo
			}
		}
	}
	echoes := map[intake.Echo]bool{}
	for _, echo := range byDevice {
		echoes[echo] = true
	}
	return echoes
}

// secrecyByEcho judges by what the window drew, and by its terminals.
func (t typist) secrecyByEcho(text string, echoes map[intake.Echo]bool) secrecy {
	characters := utf8.RuneCountInString(text)
	// So few are a command to the application, or an answer.
	const shortestPassword = 3
	if characters < shortestPassword && !echoes[intake.EchoHidden] {
		return plain
	}
	switch {
	case echoes[intake.EchoShown] && len(echoes) == 1:
		return plain
	case !t.hasPasswordField() && t.wasDrawn(text, len(echoes) > 0):
		return plain
	case echoes[intake.EchoHidden]:
		return password
	}
	return unsure
}

// wasDrawn reports whether the window drew a text while it was typed, and no mask.
func (t typist) wasDrawn(text string, inTerminal bool) bool {
	before, during, after := t.lookBefore(t.first), t.looksBetween(t.first, t.last), t.lookBefore(t.next)
	window, found := before.window(t.window.ID)
	if !found {
		return false
	}
	was := edgesOf(before.picture.frame(window.Bounds))
	echoIn := func(l *look) echo {
		return echoOf(was, edgesOf(l.picture.frame(window.Bounds)), utf8.RuneCountInString(text))
	}
	// What is drawn after the last key may be the application's answer to a password.
	midway := noEcho
	if len(during) > 0 {
		midway = echoIn(during[len(during)-1])
	}
	atEnd := echoIn(after)
	switch {
	case midway == maskEcho || atEnd == maskEcho:
		return false
	// Unless the window was at rest, the letters may be those of an earlier text or of a prompt, drawn late.
	case t.wasAtRest(before) && (midway == letterEcho || atEnd == letterEcho && !inTerminal):
		return true
	case inTerminal && len(during) > 0:
		before = during[0]
	case t.leftBy.chord == "tab":
		after = t.lookBefore(t.leftBy.next) // the text stays, and has had more time to be drawn
	}
	area := before.picture.changedRows(after.picture, window.Bounds)
	return !area.Empty() && hasGained(t.recognize(before.picture.frame(area)), t.recognize(after.picture.frame(area)), text)
}

// wasAtRest reports whether a look came a moment after the last event before the run, and well after the last character.
func (t typist) wasAtRest(l *look) bool {
	const slowestEcho = time.Second
	for _, e := range slices.Backward(t.events[:l.to]) {
		if l.when.Sub(e.when) > slowestEcho {
			break
		}
		if e.Kind == desktop.KeyPressed && isText(e.Tapped) {
			return false
		}
	}
	return l.rested && l.from == t.first
}

// hasGained reports whether most stretches of a text stand more often in after than in before. That allows for some misread letters.
func hasGained(before, after, text string) bool {
	const stretch = 3
	before, after = bare(before), bare(after)
	runes, gained, all := []rune(bare(text)), 0, 0
	for ; all+stretch <= len(runes); all++ {
		if part := string(runes[all : all+stretch]); strings.Count(after, part) > strings.Count(before, part) {
			gained++
		}
	}
	return all > 0 && 3*gained >= 2*all
}

func (t typist) hasPasswordField() bool {
	before, after := t.surveysAround(t.window.ID, t.first)
	return slices.ContainsFunc(slices.Concat(before, after), func(s survey) bool { return slices.ContainsFunc(s.tree.Elements, isPasswordField) })
}
