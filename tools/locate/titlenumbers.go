package locate

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	numberForm = `\d+(?:[.,:/-]\d+)*`
	day        = `(?:[12]\d|3[01]|0?[1-9])`
	year       = `(?:19|20)\d\d`
	month      = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)`
	weekday    = `(?:Mon(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Fri(?:day)?|Sat(?:urday)?|Sun(?:day)?)`
	dateForm   = `\b(?:` + weekday + `,? )?(?:` + day + `(?:\.|st|nd|rd|th)? ` + month + `(?:,? ` + year + `)?|` + month + ` ` + year + `|` +
		month + ` ` + day + `(?:st|nd|rd|th)?(?:,? ` + year + `)?|` + year + `[-./]` + day + `[-./]` + day + `|` +
		day + `[-./]` + day + `[-./]` + year + `|` + day + `[./]` + day + `[./]\d\d)\b`
	clockForm = `\b(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?: ?[AaPp][Mm])?\b`
)

var (
	// passing matches what changes by itself: a date, a clock, a percentage, and a count in front of the title or of the word unread.
	passing = regexp.MustCompile(dateForm + `|` + clockForm + `|\b\d+(?:[.,]\d+)? ?%|^\(\d+\+?\)\s*|\(\d+ (?:unread|new)\)`)
	// unreadCount matches a count after what a mailbox is called. After another word, as in "Order (17)", it may be a name.
	unreadCount = regexp.MustCompile(`(?i)\b(inbox|mail|messages|chat|notifications|posteingang|réception|entrada)\s*\([\d.,]+\+?\)|\b[\d.,]+( unread\b| new messages?\b)`)
	number      = regexp.MustCompile(numberForm)
	// numberInTitle takes in the brackets of a count, which go when there is nothing to count.
	numberInTitle = regexp.MustCompile(`\s*\(\d+\)|` + numberForm)
	// namedNumber matches a number with the word before it, if there is one.
	namedNumber = regexp.MustCompile(`(?:\pL+[ #:.]{0,3})?(` + numberForm + `)`)
	// documentName matches a part that has a path, a file's name or an address in it, or that is just a number.
	documentName = regexp.MustCompile(`(^|[\s(\[])~?/\S|\pL[/\\]|[/\\]\pL|\S\.\pL|\S@\S|^\d[\d .-]*$`)
	// severalStars also takes in what stood between two changing parts.
	severalStars = regexp.MustCompile(`\*(?:[\s:,.]*\*)+`)
)

// NumbersIn returns those of a text, as Lasting asks about them.
func NumbersIn(text string) []string { return number.FindAllString(text, -1) }

// Lasting returns the name with a * for each date, clock and unread count, and for each other number that may change.
// They all stay in a document's name, and in a title that would say nothing without them.
func (n WindowName) Lasting(mayChange func(number string) bool) WindowName {
	separators := append(titleSeparator.FindAllString(n.Title, -1), "")
	var title strings.Builder
	for i, part := range titleSeparator.Split(n.Title, -1) {
		if !documentName.MatchString(part) {
			part = unreadCount.ReplaceAllString(passing.ReplaceAllString(part, "*"), "$1*$2")
			part = numberInTitle.ReplaceAllStringFunc(part, func(found string) string {
				if mayChange(number.FindString(found)) {
					return "*"
				}
				return found
			})
			part = severalStars.ReplaceAllString(part, "*")
		}
		title.WriteString(part + separators[i])
	}
	// A private-use character stands for a parameter's value.
	if strings.ContainsFunc(title.String(), func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Co) }) {
		n.Title = title.String()
	}
	return n
}

// shownNumbers returns the numbers of some titles that the scene has too. A short one must follow the same word, as most windows have such.
func (s *Scene) shownNumbers(titles []string) (shown []string) {
	const shortestAlone = 3
	named := namedNumber.FindAllStringSubmatch(strings.Join(titles, "\n"), -1)
	if named == nil {
		return nil
	}
	var texts strings.Builder
	for _, window := range s.Windows {
		texts.WriteString(window.Title + "\n")
		for _, e := range s.Trees[window.ID].Elements {
			texts.WriteString(e.Shown() + "\n")
		}
	}
	for _, found := range named {
		sought := found[0]
		if len(found[1]) >= shortestAlone {
			sought = found[1]
		}
		if len(toldWords(sought).In(texts.String())) > 0 && !slices.Contains(shown, found[1]) {
			shown = append(shown, found[1])
		}
	}
	return shown
}
