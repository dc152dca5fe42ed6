package field

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"reins/tools/desktop"
)

// sameText reports whether a field holds exactly want. A rich editor stores some spaces as no-break ones, so that they show.
func sameText(held desktop.Text, want string) bool {
	return held.Content == want || !strings.Contains(want, "\u00a0") && strings.ReplaceAll(held.Content, "\u00a0", " ") == want
}

// letters leaves out what a mask or an editor may change without harm: punctuation, spaces, letter case and the form of a character.
func letters(text string) []rune { return onlyLetters(cases.Fold().String(norm.NFKC.String(text))) }

// casedLetters is letters with the capitals kept.
func casedLetters(text string) string { return string(onlyLetters(norm.NFKC.String(text))) }

func onlyLetters(text string) []rune {
	return slices.DeleteFunc([]rune(text), func(r rune) bool { return !isLetter(r) })
}

// showsLetters reports whether a text shows with all its letters, in whatever case.
func showsLetters(typed, shown string) bool {
	return strings.Contains(string(letters(shown)), string(letters(typed)))
}

// changesCase reports whether a text shows with all its letters, but with other capitals.
func changesCase(typed, shown string) bool {
	return showsLetters(typed, shown) && !strings.Contains(casedLetters(shown), casedLetters(typed))
}

// isLetter counts digits and emoji too.
func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r > 0xffff }

func commonPrefix(a, b []rune) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

var (
	// numberForms are a number with a decimal point, and one with a decimal comma. Either may group its thousands.
	numberForms = []*regexp.Regexp{
		regexp.MustCompile(`^(-?)(\d*|\d{1,3}(?:[, ]\d{3})+)(?:\.(\d+))?$`),
		regexp.MustCompile(`^(-?)(\d*|\d{1,3}(?:[. ]\d{3})+)(?:,(\d+))?$`),
	}
	leadingZero = regexp.MustCompile(`^-?0\d`)
	unit        = regexp.MustCompile(`^[^\d.,-]+|\D+$`)
)

// readings returns each number that text may mean, in one spelling. They are not floats, which would hide the loss of a long number's last digits.
func readings(text string) (numbers []string) {
	for _, form := range numberForms {
		if parts := form.FindStringSubmatch(text); parts != nil && parts[2]+parts[3] != "" {
			numbers = append(numbers, parts[1]+strings.TrimLeft(string(letters(parts[2])), "0")+"."+strings.TrimRight(parts[3], "0"))
		}
	}
	return numbers
}

func sameNumber(a, b string) bool {
	return slices.ContainsFunc(readings(a), func(number string) bool { return slices.Contains(readings(b), number) })
}

// isPlainNumber is false for a code such as 007, which is not the same as its number.
func isPlainNumber(text string) bool { return readings(text) != nil && !leadingZero.MatchString(text) }

func withoutUnit(text string) string { return unit.ReplaceAllString(text, "") }
