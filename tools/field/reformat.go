package field

import (
	"slices"
	"strings"
	"unicode"
)

// IsReformatted reports whether a field holds all of what it was given and no more, if in a form of its own: with a mask's
// punctuation, in another letter case, or as an amount. It is strict where punctuation carries meaning, as in 12.50 and in an address.
func IsReformatted(given, held string) bool {
	wanted, got := letters(given), letters(held)
	switch {
	case given == held:
		return true
	case strings.ContainsFunc(given, unicode.IsLetter):
		kept := slices.DeleteFunc([]rune(strings.ToLower(given)), func(r rune) bool { return unicode.IsSpace(r) || r == '-' })
		return slices.Equal(wanted, got) && isSubsequence(kept, []rune(strings.ToLower(held)))
	case isPlainNumber(withoutUnit(given)) && readings(withoutUnit(held)) != nil:
		// Only the likelier reading of what was given counts, or 0.125 would pass for 125.
		return slices.Contains(readings(withoutUnit(held)), readings(withoutUnit(given))[0])
	case slices.Equal(wanted, got):
		return len(wanted) > 0 || given == ""
	}
	// A telephone number may have gained its country's code.
	const longestCode = 3
	gainedCode := strings.HasPrefix(held, "+") && !strings.HasPrefix(given, "+") && len(got) <= len(wanted)+longestCode
	return gainedCode && len(wanted) > 2*longestCode && hasSuffix(got, wanted)
}
