package desktop

// MaxValueLength is how many characters of an element's value are reported.
const MaxValueLength = 500

// ShortenValue cuts an element's value after MaxValueLength characters, and marks the cut with an ellipsis.
// The value may hold a secret, and the redactor finds the start of a cut secret by that mark.
func ShortenValue(value string) string {
	count := 0
	for offset := range value {
		if count == MaxValueLength {
			return value[:offset] + "…"
		}
		count++
	}
	return value
}
