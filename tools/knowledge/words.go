package knowledge

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxTerms bounds a query's cost.
const maxTerms = 64

// unspaced reports whether r is of a script that is written without spaces.
func unspaced(r rune) bool {
	return r >= 0x0e00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// spaced makes each character of such a script a word of its own. FTS5 would
// take a whole sentence for one word, and its trigrams cannot find the many
// Chinese words that have two characters.
func spaced(text string) string {
	var out strings.Builder
	for _, r := range norm.NFKC.String(text) {
		if unspaced(r) {
			out.WriteString(" " + string(r) + " ")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// ftsQuery turns a query into FTS5's language, in which none of its text counts
// as syntax: any of its words, or of its pairs of unspaced characters.
func ftsQuery(query string) string {
	var terms []string
	for _, run := range strings.FieldsFunc(query, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }) {
		words := strings.Fields(strings.ReplaceAll(spaced(run), `"`, " "))
		single := func(i int) bool { return i >= 0 && i < len(words) && unspaced([]rune(words[i])[0]) }
		for i, word := range words {
			switch {
			case single(i) && single(i+1):
				terms = append(terms, `"`+word+" "+words[i+1]+`"`)
			case !single(i) || !single(i-1):
				terms = append(terms, `"`+word+`"`)
			}
		}
	}
	return strings.Join(slices.Compact(terms[:min(len(terms), maxTerms)]), " OR ")
}
