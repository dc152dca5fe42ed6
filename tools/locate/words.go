package locate

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"reins/tools/desktop"
)

var (
	// typography groups what a keyboard has with what is printed for it.
	typography = []string{"'‘’", `"“”„`, "-‐‑–—−"}
	// lookalikes adds the characters that are taken for each other when text is recognized in pixels.
	lookalikes = append([]string{"lI1|", "O0", ".,", ":;"}, typography...)
)

// Words finds a text inside others, in any letter case and with any white space, but never as a part of a longer word or number.
type Words struct{ pattern *regexp.Regexp }

// toldWords returns the Words for a text that an application tells.
func toldWords(text string) Words { return newWords(text, typography, "") }

// seenWords returns the Words for a text that is recognized in pixels, where a line may wrap inside a word.
func seenWords(text string) Words { return newWords(text, lookalikes, `\n?`) }

func newWords(text string, alike []string, betweenLetters string) Words {
	var words []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, "...", "…")) {
		var letters []string
		for _, r := range word {
			letters = append(letters, anyOf(r, alike))
		}
		words = append(words, strings.Join(letters, betweenLetters))
	}
	return Words{regexp.MustCompile("(?i)" + strings.Join(words, `[\s\p{Z}]+`))}
}

func anyOf(r rune, alike []string) string {
	for _, group := range alike {
		if strings.ContainsRune(group, r) {
			// With case folded, the I would also stand for an i.
			return "(?:" + regexp.QuoteMeta(string(r)) + "|(?-i:[" + group + "]))"
		}
	}
	if r == '…' {
		return `(?:…|\.\.\.)`
	}
	if r > 0xffff {
		return string(r) + `\x{feff}?` // as Firefox pads it
	}
	return regexp.QuoteMeta(string(r))
}

// In returns where the words are in a text.
func (w Words) In(text string) (spans []desktop.Span) {
	for _, found := range w.pattern.FindAllStringIndex(text, -1) {
		if found[0] < found[1] && !runsOn(text[:found[0]], text[found[0]:]) && !runsOn(text[:found[1]], text[found[1]:]) {
			spans = append(spans, desktop.Span{Start: found[0], End: found[1]})
		}
	}
	return spans
}

// runsOn reports whether two texts meet inside a word or a number, such as 12.50.
func runsOn(left, right string) bool {
	before, beforeSize := utf8.DecodeLastRuneInString(left)
	after, afterSize := utf8.DecodeRuneInString(right)
	earlier, _ := utf8.DecodeLastRuneInString(left[:len(left)-beforeSize])
	later, _ := utf8.DecodeRuneInString(right[afterSize:])
	inNumber := func(a, point, b rune) bool {
		return unicode.IsDigit(a) && (point == '.' || point == ',') && unicode.IsDigit(b)
	}
	return inWord(before) && inWord(after) || inNumber(earlier, before, after) || inNumber(before, after, later)
}

// inWord is false for scripts that put no spaces between words.
func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
}
