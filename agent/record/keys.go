package record

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"reins/tools/desktop"
	"reins/tools/keys"
)

const (
	firstDeadKey desktop.Key = 0xfe50
	lastDeadKey  desktop.Key = 0xfe93
	composeKey   desktop.Key = 0xff20
)

// The accents of the first dead keys, in their order: as they combine with a letter, and as a space after them types them.
var (
	combiningAccents = []rune("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328")
	accentsAlone     = []rune("`'^~¯˘˙\"°˝ˇ¸˛")
)

func isShortcut(key desktop.Tapped) bool { return key.Held.Ctrl || key.Held.Alt || key.Held.Super }

func isDead(key desktop.Key) bool { return key >= firstDeadKey && key <= lastDeadKey }

// isText reports whether a key types a character, or a part of one.
func isText(key desktop.Tapped) bool {
	return !isShortcut(key) && (key.Key.IsCharacter() || isDead(key.Key) || key.Key == composeKey)
}

func isPaste(key desktop.Tapped) bool {
	return key.Kind == desktop.KeyPressed && slices.Contains([]string{"ctrl+v", "ctrl+shift+v", "shift+insert"}, chordOf(key))
}

// isEdit reports whether a key commonly does no more than move the caret in a line, select, or delete.
func isEdit(key desktop.Tapped) bool {
	edits := []desktop.Key{desktop.Backspace, desktop.Delete, desktop.ArrowLeft, desktop.ArrowRight, desktop.Home, desktop.End}
	return !key.Held.Alt && !key.Held.Super && slices.Contains(edits, key.Key) || chordOf(key) == selectAll
}

const selectAll = "ctrl+a"

func heldKeys(held desktop.Held) (modifiers []desktop.Key) {
	for i, down := range []bool{held.Ctrl, held.Alt, held.Shift, held.Super} {
		if down {
			modifiers = append(modifiers, []desktop.Key{desktop.Ctrl, desktop.Alt, desktop.Shift, desktop.Super}[i])
		}
	}
	return modifiers
}

func format(chord []desktop.Key) string { return strings.ToLower(keys.Format(chord)) }

// chordOf writes a key as the key tool takes it, or returns "" for one that has no name.
func chordOf(key desktop.Tapped) string {
	last, held := key.Key, key.Held
	switch {
	case !last.IsCharacter():
	case strings.EqualFold(string(last.Rune()), string(key.Base.Rune())) || last > 0xff && key.Base.IsCharacter():
		last = key.Base
	default:
		// Ctrl and + is the same shortcut on a keyboard where + needs no Shift.
		held.Shift = false
	}
	chord := append(heldKeys(held), last)
	text := format(chord)
	if parsed, err := keys.Parse(text); err != nil || !last.IsCharacter() && !slices.Equal(parsed, chord) {
		return ""
	}
	return text
}

// piece is a text, or else a key that could not be worked into the text.
type piece struct {
	text, chord string
	// first and last are the indexes of its events.
	first, last int
}

// line is the text that the person is typing, with the caret's place in it.
type line struct {
	runes []rune
	caret int
	// dead is the dead key that waits for its letter, or 0.
	dead desktop.Key
}

// folded is what a run of keys comes to.
type folded struct {
	pieces []piece
	// wholeLine says that it is right only if the text has a line to itself, as Home or End was worked in.
	wholeLine bool
	// unknown says that a character was composed in a way that is not known here.
	unknown bool
}

// fold works a run of keys into texts. Backspace is always worked in. With moves, so are the keys that move the caret,
// which is right in a text field and wrong in a sheet. isTyped says whether a pasted text may count as typed.
func fold(events []event, run []int, moves bool, isTyped func(pasted string) bool) (result folded) {
	var current line
	first, last := 0, 0
	flush := func() {
		if len(current.runes) > 0 {
			result.pieces = append(result.pieces, piece{text: string(current.runes), first: first, last: last})
		}
		for range len(current.runes) - current.caret {
			result.pieces = append(result.pieces, piece{chord: "left", first: last, last: last})
		}
		current = line{}
	}
	for _, index := range run {
		e := events[index]
		if len(current.runes) == 0 && current.dead == 0 {
			first = index
		}
		chord := chordOf(e.Tapped)
		switch {
		case isText(e.Tapped):
			result.unknown = !current.press(e.Key) || result.unknown
		case isPaste(e.Tapped) && isOneLine(e.clipboard) && isTyped(e.clipboard):
			current.insert([]rune(e.clipboard)...)
		case (moves || e.Key == desktop.Backspace) && current.edit(chord):
			result.wholeLine = result.wholeLine || chord == "home" || chord == "end"
		default:
			flush()
			result.pieces = append(result.pieces, piece{chord: chord, first: index, last: index})
		}
		last = index
	}
	flush()
	return result
}

// isOneLine reports whether typing a text does the same as pasting it.
func isOneLine(text string) bool {
	const longest = 1000
	return text != "" && len(text) <= longest && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == utf8.RuneError })
}

func (l *line) insert(runes ...rune) {
	l.runes, l.caret = slices.Insert(l.runes, l.caret, runes...), l.caret+len(runes)
}

// press reports whether it knows what the key types.
func (l *line) press(key desktop.Key) bool {
	dead := l.dead
	l.dead = 0
	accent := int(dead - firstDeadKey)
	switch {
	case key == composeKey:
		return false
	case dead == 0 && isDead(key):
		l.dead = key
	case dead == 0:
		l.insert(key.Rune())
	case accent >= len(combiningAccents) || isDead(key) && key != dead:
		return false
	case key == ' ':
		l.insert(accentsAlone[accent])
	case key == dead:
		l.insert([]rune(strings.NewReplacer("'", "´", `"`, "¨").Replace(string(accentsAlone[accent])))...)
	default:
		composed := []rune(norm.NFC.String(string([]rune{key.Rune(), combiningAccents[accent]})))
		l.insert(composed[0])
		return len(composed) == 1
	}
	return true
}

// edit reports whether a key stays within the text, and applies it if so.
func (l *line) edit(chord string) bool {
	switch isBackspace := chord == "backspace" || chord == "shift+backspace"; {
	case isBackspace && l.dead != 0:
		l.dead = 0
	case isBackspace && l.caret > 0:
		l.runes, l.caret = slices.Delete(l.runes, l.caret-1, l.caret), l.caret-1
	case chord == "delete" && l.caret < len(l.runes):
		l.runes = slices.Delete(l.runes, l.caret, l.caret+1)
	case chord == "left" && l.caret > 0:
		l.caret--
	case chord == "right" && l.caret < len(l.runes):
		l.caret++
	case chord == "home" && len(l.runes) > 0:
		l.caret = 0
	case chord == "end" && len(l.runes) > 0:
		l.caret = len(l.runes)
	default:
		return false
	}
	return true
}

// texts returns the pieces that are text.
func (f folded) texts() (texts []string) {
	for _, p := range f.pieces {
		if p.text != "" {
			texts = append(texts, p.text)
		}
	}
	return texts
}
