package field

import (
	"slices"
	"strings"
	"unicode"

	"reins/tools/desktop"
)

// verdict says how what a field holds differs from what was typed into it.
type verdict int

const (
	// same allows for a mask's punctuation and letter case, and for what an editor adds after the caret.
	same verdict = iota
	// restyled means that an editor has changed only punctuation, as when it curls quotes.
	restyled
	// unclear is a difference that may be meant, as when the keys were commands.
	unclear
	// completed means that the application has added a selected ending, which the next key accepts or removes.
	completed
	// damaged means that characters were lost or changed.
	damaged
)

// attempt is one line or cell of typed text, with its field before and after.
type attempt struct {
	typed         string
	before, after desktop.Text
	multiLine     bool
	// moved says that the keyboard was not known to be in this field when the text began. before is empty then.
	moved bool
}

// judge also returns the part of the field that the text became. A field of one line may impose a form on its text,
// but in an editor other capitals or punctuation are corrections that nobody asked for.
func (a attempt) judge() (v verdict, became string) {
	v, became = a.judgeLetters()
	switch {
	case v != same || !a.multiLine || len(letters(became)) == 0:
	case changesCase(a.typed, became):
		v = damaged
	case !strings.Contains(withoutSpace(a.after.Content), withoutSpace(a.typed)):
		v = restyled
	}
	return v, became
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func (a attempt) judgeLetters() (v verdict, became string) {
	content, typed := []rune(a.after.Content), letters(a.typed)
	start, end := selection(a.after)
	became = a.inserted()
	got := letters(became)
	switch {
	case len(typed) == 0 || strings.ContainsAny(became, "•●∙*") && len(got) == 0:
		return same, became // there is nothing to compare, or the field hides its text
	case hasSuffix(letters(string(content[:start])), typed):
		if len(letters(string(content[start:end]))) > 0 {
			return completed, became
		}
		return same, became
	case slices.Equal(got, typed) || a.multiLine && strings.Contains(string(got), string(typed)):
		return same, became
	case a.moved && hasSuffix(typed, got):
		return same, became // a field that was full has passed the rest on to this one
	case isSubsequence(typed, letters(a.after.Content)) && !a.multiLine:
		return unclear, became // nothing is missing: a mask may have added digits or a unit
	case a.mayBeCommands(got):
		return unclear, became
	}
	return damaged, became
}

func (a attempt) mayBeCommands(got []rune) bool {
	typed := letters(a.typed)
	switch {
	case strings.Contains(strings.TrimPrefix(a.typed, "="), "="):
		return true // a calculator shows the result
	case a.moved:
		return commonPrefix(got, typed) < len(got)
	case a.multiLine:
		// An editor with modes takes the first keys, or all, as commands.
		return hasSuffix(typed, got) || got[0] != typed[0]
	}
	// A list of tags or recipients takes the text away at each separator.
	runes := []rune(a.typed)
	for i, r := range runes {
		if !isLetter(r) && hasSuffix(typed, got) && len(letters(string(runes[i:]))) == len(got) {
			return true
		}
	}
	return false
}

// isCorrected reports whether a cell shows other words than were typed. A formula, a number or a date may show in any form.
func isCorrected(typed, shown string) bool {
	isValue := strings.ContainsFunc(typed, unicode.IsDigit) || strings.IndexAny(typed, "=+-") == 0 || shown == "TRUE" || shown == "FALSE"
	return !isValue && (!showsLetters(typed, shown) || changesCase(typed, shown))
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// inserted returns what the field has gained in place of its former selection.
func (a attempt) inserted() string {
	before, after := []rune(a.before.Content), []rune(a.after.Content)
	start, end := selection(a.before)
	head := commonPrefix(before[:start], after)
	tail := 0
	for tail < len(before)-end && tail < len(after)-head && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	return string(after[head : len(after)-tail])
}

// selection returns the selected range, or else the caret, which is taken to be at the end if it is not known.
func selection(text desktop.Text) (start, end int) {
	length := len([]rune(text.Content))
	switch {
	case text.SelectionEnd > text.SelectionStart:
		return min(text.SelectionStart, length), min(text.SelectionEnd, length)
	case text.Caret >= 0:
		return min(text.Caret, length), min(text.Caret, length)
	}
	return length, length
}

func hasSuffix(text, suffix []rune) bool { return strings.HasSuffix(string(text), string(suffix)) }

func isSubsequence(part, whole []rune) bool {
	for _, r := range whole {
		if len(part) > 0 && part[0] == r {
			part = part[1:]
		}
	}
	return len(part) == 0
}
