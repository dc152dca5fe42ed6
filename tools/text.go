package tools

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestTyped is the most characters that one call types.
const longestTyped = 1_000_000

// Quote shows text with its line breaks and invisible characters spelled out.
func Quote(text string) string {
	const shown = 2000
	if length := utf8.RuneCountInString(text); length > shown {
		return fmt.Sprintf("%d characters that begin %.*q", length, shown, text)
	}
	return strconv.Quote(text)
}

// Visible shows all of a text as it is, but spells out what could hide or reorder a part of it.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Typeable returns the characters to type for text, with one for each line break.
func Typeable(text string) ([]rune, error) {
	runes := []rune(lineBreaks.Replace(text))
	if len(runes) > longestTyped {
		return nil, fmt.Errorf("the text has %d characters, and the limit is %d: split it over several steps", len(runes), longestTyped)
	}
	for i, r := range runes {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return nil, fmt.Errorf("character %d is the control character %U, which cannot be typed: use key", i+1, r)
		}
	}
	return runes, nil
}
