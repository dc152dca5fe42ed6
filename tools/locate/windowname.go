package locate

import (
	"regexp"
	"slices"
	"strings"

	"reins/tools/desktop"
)

// WindowName is how a recording names a window, as in "Save (dialog)" or "* - Ledger (Ledger window)".
type WindowName struct {
	// Title is all of it. A * stands for any text.
	Title string
	// App is "" for any application.
	App    string
	Dialog bool
}

var (
	windowNameForm = regexp.MustCompile(`(?s)^(.*?) ?\((?:([^()]+) )?(window|dialog)\)$`)
	// changing matches a count in brackets, a path or an address, a number, and the name of a day or month beside one.
	changing = regexp.MustCompile(`^\(\d+\)\s*|\s*\(\d+\)|\S*[@/~\\]\S*\w\S*|\S+@\S+|~|(?:` + calendarWord + `,? )*\d+(?:[.,:-]\d+)*(?:\.? ` + calendarWord + `| ?[AP]M\b)?`)
	// severalStars also takes in what stood between two changing parts.
	severalStars = regexp.MustCompile(`\*(?:[\s:,.]*\*)+`)
	firstRun     = regexp.MustCompile(`(?i)\b(tips? of the day|welcome|what.s new|getting started|did you know|first (run|start))\b`)
)

const calendarWord = `\b(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|` +
	`Mon(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Fri(?:day)?|Sat(?:urday)?|Sun(?:day)?)\b`

// NameOfWindow returns a window's name with its whole title.
func NameOfWindow(window desktop.Window) WindowName {
	name := WindowName{Title: window.Title, Dialog: window.Kind == desktop.Dialog}
	if !strings.ContainsAny(window.App, "()") {
		name.App = window.App
	}
	return name
}

// ParseWindowName reads what String wrote. ok is false for a plain title or application.
func ParseWindowName(text string) (name WindowName, ok bool) {
	parts := windowNameForm.FindStringSubmatch(text)
	if parts == nil {
		return name, false
	}
	return WindowName{Title: parts[1], App: parts[2], Dialog: parts[3] == "dialog"}, true
}

// IsRecorded reports whether a text names a window by its title and kind.
func IsRecorded(text string) bool { return windowNameForm.MatchString(text) }

func (n WindowName) String() string {
	kind := "window"
	if n.Dialog {
		kind = "dialog"
	}
	return strings.TrimSpace(n.Title + " (" + strings.TrimSpace(n.App+" "+kind) + ")")
}

// Lasting returns the name with a * for each part of the title that is likely to differ next time.
func (n WindowName) Lasting() WindowName {
	n.Title = severalStars.ReplaceAllString(changing.ReplaceAllString(n.Title, "*"), "*")
	return n
}

// IsFirstRun reports whether it is a dialog such as applications show to a new user.
func (n WindowName) IsFirstRun() bool { return n.Dialog && firstRun.MatchString(n.Title) }

// WithoutUnsavedMark drops the sign at either end of a title by which an editor tells of unsaved changes.
func WithoutUnsavedMark(title string) string { return strings.Trim(title, "*•● ") }

func (n WindowName) matcher() func(desktop.Window) bool {
	parts := strings.Split(strings.Join(strings.Fields(n.Title), " "), "*")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(part, ""))
	}
	title := regexp.MustCompile(`(?is)^[*•● ]*` + strings.Join(parts, ".*") + `[*•● ]*$`)
	return func(w desktop.Window) bool {
		sameKind := w.Kind == desktop.Dialog && n.Dialog || w.Kind == desktop.Ordinary && !n.Dialog
		return sameKind && (n.App == "" || strings.EqualFold(w.App, n.App)) && title.MatchString(strings.Join(strings.Fields(w.Title), " "))
	}
}

// hasTwin reports whether a window's lasting name would fit another of these too.
func hasTwin(window desktop.Window, all []desktop.Window) bool {
	fits := NameOfWindow(window).Lasting().matcher()
	return slices.ContainsFunc(all, func(w desktop.Window) bool { return w.ID != window.ID && fits(w) })
}
