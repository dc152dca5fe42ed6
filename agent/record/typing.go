package record

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"reins/tools/desktop"
)

// settleTime is how long after its last key a field is taken to have handled all of them.
const settleTime = 250 * time.Millisecond

const foreignPaste = "this pastes whatever the clipboard holds when the script runs, as no step copied it"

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

func (t typist) hasSettled(r reading) bool {
	return r.from > t.last && r.until.Sub(t.events[t.last].when) >= settleTime && r.until.Sub(r.since) >= reactionTime
}

// finalText returns the last reading of an element that only the run's keys can have changed. settled says that all of them had.
func (t typist) finalText(ref string) (final desktop.Text, settled bool) {
	for _, r := range t.readings {
		switch {
		case r.element.Ref != ref || r.to <= t.last:
		case r.parting && r.element.Role != desktop.RoleField: // a cell's editor has gone by then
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
	case untouched && final.Content != "" && strings.HasPrefix(text, final.Content):
		return text, true // the field is slow, or has cut the text, which a fill will then say
	case final.SelectionStart != final.SelectionEnd:
		return "", false // a completion is on offer, and the next step deals with it
	case settled && final.Content != "" && (!holds(final.Content, text) || !untouched && !strings.HasSuffix(final.Content, text)):
		return final.Content, true
	}
	return text, replaces
}
