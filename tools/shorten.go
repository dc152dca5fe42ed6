package tools

import "strings"

// Shorten cuts text after a number of characters, and marks the cut with an ellipsis.
// All text that may hold a secret is cut this way, as the redactor looks there for what is left of one.
func Shorten(text string, limit int) string {
	for offset := range text {
		if limit == 0 {
			return text[:offset] + "…"
		}
		limit--
	}
	return text
}

// Headline fits text on one line of a list.
func Headline(text string) string {
	const longest = 200
	return strings.Join(strings.FieldsFunc(Shorten(text, longest), func(r rune) bool { return r == '\n' || r == '\r' }), " ")
}
