package browser

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// isReformatted reports whether a field holds what it was given, in a form of its own: with a mask's punctuation,
// in another letter case, or as an amount. It is strict where punctuation carries meaning, as in 12.50 and in an address.
func isReformatted(given, got string) bool {
	if given == got {
		return true
	}
	if isAmount.MatchString(given) && isAmount.MatchString(got) {
		return slices.ContainsFunc(amounts(got), func(amount string) bool { return amount == amounts(given)[0] })
	}
	wanted, held := essence(given), essence(got)
	if strings.ContainsFunc(given, unicode.IsLetter) {
		return wanted == held && isSubsequence(strings.Map(withoutSeparators, strings.ToLower(given)), strings.ToLower(got))
	}
	// A telephone number may have been given its country's code.
	const longestCode = 3
	gainedCode := strings.HasPrefix(got, "+") && !strings.HasPrefix(given, "+") && len(wanted) > 2*longestCode && len(held) <= len(wanted)+longestCode
	return wanted == held && (wanted != "" || given == "") || gainedCode && strings.HasSuffix(held, wanted)
}

// isAmount matches a number, with or without thousands marks, decimals and a unit.
var isAmount = regexp.MustCompile(`^[\s\p{Zs}\p{Sc}]*[-−]?[\p{Zs}\p{Sc}]*(\d+|[1-9]\d{0,2}([.,'\p{Zs}]\d{3})+)([.,]\d+)?[\s\p{Zs}\p{Sc}%]*$`)

// amounts returns what an amount may mean, in one spelling. "1,234" has two meanings, and the likelier comes first.
func amounts(text string) (meanings []string) {
	sign := ""
	if strings.ContainsAny(text, "-−") {
		sign = "-"
	}
	spell := func(whole, fraction string) string {
		return sign + strings.TrimLeft(essence(whole), "0") + "." + strings.TrimRight(essence(fraction), "0")
	}
	at := strings.LastIndexAny(text, ".,")
	if at < 0 || strings.Count(text, text[at:at+1]) > 1 {
		return []string{spell(text, "")}
	}
	whole, fraction := text[:at], text[at+1:]
	meanings = []string{spell(whole, fraction)}
	mayGroup := len(essence(fraction)) == 3 && len(essence(whole)) <= 3 && essence(whole) != "0"
	switch {
	case mayGroup && text[at] == ',':
		return append([]string{spell(text, "")}, meanings...)
	case mayGroup:
		return append(meanings, spell(text, ""))
	}
	return meanings
}

// essence returns a text's letters and digits, in lower case.
func essence(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func withoutSeparators(r rune) rune {
	if unicode.IsSpace(r) || r == '-' {
		return -1
	}
	return r
}

func isSubsequence(part, whole string) bool {
	for _, r := range part {
		_, rest, found := strings.Cut(whole, string(r))
		if !found {
			return false
		}
		whole = rest
	}
	return true
}
