package atspi

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"reins/tools/desktop"
)

const (
	textInterface = "org.a11y.atspi.Text"
	// embedded stands in a node's text for one of its children.
	embedded = "\ufffc"
	// padding follows each character beyond U+FFFF in Firefox, whose own offsets count it as two.
	padding = "\ufeff"
)

// textOf returns up to limit characters of a node's text as the toolkit gives it. ok is false if it has none.
func (w *walk) textOf(n node, limit int32) (text string, ok bool) {
	var length int32
	if !w.call(n, property, &length, textInterface, "CharacterCount") {
		return "", false
	}
	if length <= 0 {
		return "", true
	}
	// GTK 4 gives nothing for a range that goes past the end.
	return w.textBetween(n, 0, min(length, limit)), true
}

func (w *walk) textBetween(n node, start, end int32) (text string) {
	w.call(n, textInterface+".GetText", &text, start, end)
	return text
}

func unpadded(text string) string { return strings.ReplaceAll(text, padding, "") }

// ElementText implements desktop.Inspector.
func (r *Reader) ElementText(ctx context.Context, ref string) (desktop.Text, error) {
	w, end, err := r.begin(ctx)
	if err != nil {
		return desktop.Text{}, err
	}
	defer end()
	n := w.nodeOf(ref)
	w.toolkit = r.toolkitOf(w, n.Sender)
	switch w.role(n) {
	case desktop.RolePassword:
		return desktop.Text{}, desktop.ErrPassword
	case "":
		return desktop.Text{}, cmp.Or(w.err(), desktop.ErrNoText)
	}
	content, ok := w.textOf(n, wholeText)
	if !ok {
		return desktop.Text{}, cmp.Or(w.err(), desktop.ErrNoText)
	}
	if strings.Contains(content, embedded) {
		return desktop.Text{Content: w.prose(n), Caret: -1}, w.err()
	}
	text := desktop.Text{Content: unpadded(content), Caret: -1}
	var caret, from, to int32
	if w.call(n, property, &caret, textInterface, "CaretOffset") && caret >= 0 {
		text.Caret = w.runesBefore(n, content, caret)
	}
	// GetNSelections is of no use: LibreOffice does not count a selection that runs backwards, as a completion's does.
	if w.callFor(n, textInterface+".GetSelection", []any{&from, &to}, int32(0)) {
		text.SelectionStart, text.SelectionEnd = w.runesBefore(n, content, min(from, to)), w.runesBefore(n, content, max(from, to))
	}
	return text, w.err()
}

// wholeText is the limit of a text that is not to be cut.
const wholeText = 1<<31 - 1

// runesBefore converts an offset of the toolkit's, some of which count a character beyond U+FFFF as two.
func (w *walk) runesBefore(n node, content string, offset int32) int {
	if offset <= 0 {
		return 0
	}
	if !strings.ContainsFunc(content, func(r rune) bool { return r > 0xffff }) {
		return min(int(offset), utf8.RuneCountInString(content))
	}
	return utf8.RuneCountInString(unpadded(w.textBetween(n, 0, offset)))
}
