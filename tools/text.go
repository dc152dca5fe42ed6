package tools

import (
	"fmt"
	"strings"
	"unicode"
)

// maxTyped is the most characters that one call types.
const maxTyped = 1_000_000

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Typeable returns the characters to type for text, with one for each line break.
func Typeable(text string) ([]rune, error) {
	runes := []rune(lineBreaks.Replace(text))
	if len(runes) > maxTyped {
		return nil, fmt.Errorf("the text has %d characters, and the limit is %d: split it over several steps", len(runes), maxTyped)
	}
	for i, r := range runes {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return nil, fmt.Errorf("character %d is the control character %U, which cannot be typed: use key", i+1, r)
		}
	}
	return runes, nil
}
