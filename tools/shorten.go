package tools

// Shorten cuts text after a number of characters, and marks the cut with an ellipsis.
// All text that may hold a secret is cut this way, as the redactor looks there for what is left of one.
func Shorten(text string, most int) string {
	for offset := range text {
		if most == 0 {
			return text[:offset] + "…"
		}
		most--
	}
	return text
}
