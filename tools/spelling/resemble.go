package spelling

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// longestName bounds the cost of a comparison. Longer text is a sentence, not a name.
const longestName = 200

var (
	accent     = regexp.MustCompile(`\p{Mn}`)
	camelHump  = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordOrCode = regexp.MustCompile(`[\pL\pM]+|\pN+`)
)

// Resembles reports whether two names may be meant as one: they differ by a typing
// slip, by punctuation or by an ending, or one is the other with words added.
// It is stricter than Nearest, which only has to improve a message.
func Resembles(a, b string) bool {
	if max(len(a), len(b)) > longestName {
		return false
	}
	wordsA, wordsB := wordsOf(a), wordsOf(b)
	if len(wordsA) == 0 || len(wordsB) == 0 {
		return false
	}
	return alike(strings.Join(wordsA, ""), strings.Join(wordsB, "")) || allAmong(wordsA, wordsB) || allAmong(wordsB, wordsA)
}

func wordsOf(name string) []string {
	name = accent.ReplaceAllString(norm.NFKD.String(name), "")
	return wordOrCode.FindAllString(strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2")), -1)
}

func allAmong(words, others []string) bool {
	for _, word := range words {
		if !slices.ContainsFunc(others, func(other string) bool { return alike(word, other) }) {
			return false
		}
	}
	return true
}

func alike(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case len(a) < 3:
		return a == b
	case strings.HasPrefix(b, a), b == strings.TrimSuffix(a, "y")+"ies":
		return true
	case len(a) < 7:
		return distance(a, b) <= 1
	}
	return distance(a, b) <= 2
}
