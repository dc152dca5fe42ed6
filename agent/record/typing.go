package record

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// settleTime is how long after its last key a field is taken to have handled all of them.
const settleTime = 250 * time.Millisecond

const foreignPaste = "this pastes whatever the clipboard holds when the script runs, as no step copied it"

// secrecy is what is known of whether a text is a password. A text is plain only if it was seen to show.
type secrecy int

const (
	plain secrecy = iota
	unsure
	password
)

// entry is what a run of keys is to become in the script.
type entry struct {
	pieces []piece
	// field is the element that got the keys. It is zero if that is not known.
	field desktop.Element
	// fills says that the one piece is all that the field is to hold.
	fills   bool
	secrecy secrecy
	note    string
}

// typist works out the entry for one run of keys.
type typist struct {
	*timeline
	gesture
	// readings are those of its window, from its first key until the typing after it has begun.
	readings []reading
	// earlierField got the run before. A slow application may still say that it has the keyboard.
	earlierField string
	// leftBy is the gesture after it, which is zero at the end.
	leftBy gesture
}

func (t typist) entry() entry {
	typed := fold(t.events, t.keys, false, t.tookPaste)
	e := entry{pieces: typed.pieces}
	edited := fold(t.events, t.keys, true, t.tookPaste)
	if len(edited.texts()) == 1 && t.confirms(edited) {
		typed, e.pieces = edited, edited.pieces
	}
	texts := typed.texts()
	pasted := slices.ContainsFunc(typed.pieces, func(p piece) bool { return p.text == "" && isPaste(t.events[p.first].Tapped) })
	if len(texts) == 0 && !pasted {
		return e
	}
	e.field, e.secrecy = t.destination(texts)
	if e.secrecy == password {
		whole := piece{text: strings.Join(edited.texts(), ""), first: t.first, last: t.last}
		// What the field holds cannot be read, so a second run may be adding to the first.
		fills := e.field.Ref != "" && (e.field.Ref != t.earlierField || typed.pieces[0].chord == selectAll)
		return entry{pieces: []piece{whole}, field: e.field, fills: fills, secrecy: password}
	}
	final, settled := t.finalText(e.field.Ref)
	if text, fills := t.filling(typed, e.field, final, settled); fills {
		return entry{pieces: []piece{{text: text, first: t.first, last: t.last}}, field: e.field, fills: true}
	}
	last := &e.pieces[len(e.pieces)-1]
	switch {
	case last.text != "" && t.completion(last.text, final) != "":
		last.text += t.completion(last.text, final)
	case pasted:
		e.note = foreignPaste
	case typed.unknown:
		e.note = "a character was composed in a way that reins cannot follow, so check the text"
	case settled && len(typed.pieces) == 1 && !holds(final.Content, texts[0]):
		e.note = "the application showed another text than was typed, so check it"
	}
	return e
}

// tookPaste reports whether a paste has entered a text. In a file manager or a terminal the same keys may do something else.
func (t typist) tookPaste(text string) bool {
	if len(t.readings) == 0 {
		before, after := t.surveysAround(t.window.ID, t.first)
		return len(before)+len(after)+len(t.terminalEchoes()) == 0
	}
	return slices.ContainsFunc(t.readings, func(r reading) bool {
		return strings.Contains(r.text.Content, text) || r.to <= t.next && isPasswordField(r.element)
	})
}

// confirms reports whether an element was seen to hold the one text of a fold.
func (t typist) confirms(f folded) bool {
	text := f.texts()[0]
	return slices.ContainsFunc(t.readings, func(r reading) bool {
		if f.wholeLine {
			return r.to > t.last && slices.Contains(strings.Split(r.text.Content, "\n"), text)
		}
		return r.to > t.last && strings.Contains(r.text.Content, text)
	})
}

// holds allows for the punctuation and the capitals that a field adds by itself.
func holds(content, text string) bool {
	return strings.Contains(content, text) || bare(text) != "" && strings.Contains(bare(content), bare(text))
}

func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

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
	return desktop.Element{}, t.secrecyByEcho(utf8.RuneCountInString(strings.Join(texts, "")), echoes)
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
func (t typist) secrecyByEcho(characters int, echoes map[intake.Echo]bool) secrecy {
	// So few are a command to the application, or an answer.
	const shortestPassword = 3
	if characters < shortestPassword && !echoes[intake.EchoHidden] {
		return plain
	}
	switch {
	case echoes[intake.EchoShown] && len(echoes) == 1:
		return plain
	case t.drawnEcho(characters, len(echoes) > 0) == letterEcho && !t.hasPasswordField():
		return plain
	case echoes[intake.EchoHidden]:
		return password
	}
	return unsure
}

// drawnEcho compares the window before the run with the window during it.
func (t typist) drawnEcho(characters int, inTerminal bool) echo {
	before, during := t.lookBefore(t.first), t.looksBetween(t.first, t.last)
	// A terminal's prompt may have been drawn since the last look.
	if inTerminal && !before.rested && len(during) > 0 {
		before = during[0]
	}
	window, found := before.window(t.window.ID)
	if !found {
		return noEcho
	}
	was := edgesOf(before.picture.frame(window.Bounds))
	echoIn := func(l *look) echo { return echoOf(was, edgesOf(l.picture.frame(window.Bounds)), characters) }
	// What is drawn after the last key may be the application's answer to a password.
	drawn := noEcho
	if len(during) > 0 {
		drawn = echoIn(during[len(during)-1])
	}
	if drawn == maskEcho || inTerminal {
		return drawn
	}
	after := t.lookBefore(t.next)
	if t.leftBy.chord == "tab" {
		after = t.lookBefore(t.leftBy.next) // the text stays, and has had more time to be drawn
	}
	if later := echoIn(after); later != noEcho {
		return later
	}
	return drawn
}

func (t typist) hasPasswordField() bool {
	before, after := t.surveysAround(t.window.ID, t.first)
	return slices.ContainsFunc(slices.Concat(before, after), func(s survey) bool { return slices.ContainsFunc(s.tree.Elements, isPasswordField) })
}

func (t typist) hasSettled(r reading) bool {
	return r.from > t.last && r.until.Sub(t.events[t.last].when) >= settleTime
}

// finalText returns the last reading of an element that only the run's keys can have changed. settled says that all of them had.
func (t typist) finalText(ref string) (final desktop.Text, settled bool) {
	for _, r := range t.readings {
		switch {
		case r.element.Ref != ref || r.to <= t.last:
		case r.parting && (t.leftBy.chord == "tab" || t.leftBy.chord == "shift+tab"):
			return r.text, true
		case r.to <= t.next:
			final, settled = r.text, t.hasSettled(r)
		}
	}
	return final, settled
}

// completion returns what the application had added to a text, and the person then accepted.
func (t typist) completion(text string, final desktop.Text) string {
	runes := []rune(final.Content)
	if final.SelectionEnd != len(runes) || final.SelectionStart >= final.SelectionEnd || t.leftBy.chord != "enter" && t.leftBy.chord != "tab" {
		return ""
	}
	if !strings.EqualFold(string(runes[:final.SelectionStart]), text) {
		return ""
	}
	return string(runes[final.SelectionStart:])
}

// filling returns the text of a fill step, if the run has decided all that a field holds. Text that was only
// added to a field stays typed, as the rest may be different each time.
func (t typist) filling(typed folded, field desktop.Element, final desktop.Text, settled bool) (string, bool) {
	multiLine := slices.ContainsFunc(t.readings, func(r reading) bool { return r.element.Ref == field.Ref && r.multiLine })
	if field.Role != desktop.RoleField && field.Role != "spin button" || multiLine || strings.ContainsAny(final.Content, "\n…") {
		return "", false
	}
	pieces := typed.pieces
	replaces := pieces[0].chord == selectAll
	if replaces {
		pieces = pieces[1:]
	}
	if len(pieces) != 1 || pieces[0].text == "" || typed.unknown {
		return final.Content, settled
	}
	text := pieces[0].text
	switch untouched := utf8.RuneCountInString(text) == len(t.keys); {
	case t.completion(text, final) != "":
		return final.Content, true
	case final.Content == text:
		return text, true
	case final.SelectionStart != final.SelectionEnd:
		return "", false // a completion is on offer, and the next step deals with it
	case settled && (!holds(final.Content, text) || !untouched && !strings.HasSuffix(final.Content, text)):
		return final.Content, true
	}
	return text, replaces
}
