package locate

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"reins/tools/desktop"
)

// WindowName is how a recording names a window, as in "Save (dialog)" or "* - Ledger (Ledger window)".
type WindowName struct {
	// Title is all of it. A * stands for any text.
	Title string
	// App is "" for any application.
	App    string
	Dialog bool
	// Saved asks for a title with no mark of unsaved changes. Otherwise that mark is ignored.
	Saved bool
}

var (
	windowNameForm = regexp.MustCompile(`(?s)^(.*?) ?\((?:([^()]+?) )??(saved )?(window|dialog)\)$`)
	// titleSeparator stands between the parts of a title, such as the document and the application.
	titleSeparator = regexp.MustCompile(` [-–—|] `)
	// pathStart matches up to the end of the first folder in a path.
	pathStart = regexp.MustCompile(`[^\s(\["“*]*[/\\]`)
	firstRun  = regexp.MustCompile(`(?i)\b(tips? of the day|welcome|what.s new|getting started|did you know|first (run|start))\b`)
)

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
	return WindowName{Title: parts[1], App: parts[2], Saved: parts[3] != "", Dialog: parts[4] == "dialog"}, true
}

// IsRecorded reports whether a text names a window by its title and kind.
func IsRecorded(text string) bool { return windowNameForm.MatchString(text) }

func (n WindowName) String() string {
	kind := "window"
	if n.Dialog {
		kind = "dialog"
	}
	if n.Saved {
		kind = "saved " + kind
	}
	return strings.TrimSpace(n.Title + " (" + strings.TrimSpace(n.App+" "+kind) + ")")
}

// NeedsApp reports whether the title says too little alone: it has no word, or is only a path, which any application may show.
func (n WindowName) NeedsApp() bool {
	isPath := strings.IndexAny(n.Title, "/~") == 0 && !titleSeparator.MatchString(n.Title)
	return isPath || !strings.ContainsFunc(n.Title, unicode.IsLetter)
}

// IsFirstRun reports whether it is a dialog such as applications show to a new user.
func (n WindowName) IsFirstRun() bool { return n.Dialog && firstRun.MatchString(n.Title) }

// WithoutUnsavedMark drops the sign at either end of a title by which an editor tells of unsaved changes.
func WithoutUnsavedMark(title string) string { return strings.Trim(title, "*•● ") }

// IsUnsaved reports whether the title has the mark of unsaved changes. It is for a name with a whole title.
func (n WindowName) IsUnsaved() bool {
	return WithoutUnsavedMark(n.Title) != strings.Trim(n.Title, " ")
}

// Fits reports whether the name stands for a window that NameOfWindow has named.
func (n WindowName) Fits(whole WindowName) bool {
	window := desktop.Window{Title: whole.Title, App: whole.App, Kind: desktop.Ordinary}
	if whole.Dialog {
		window.Kind = desktop.Dialog
	}
	return n.matcher()(window)
}

func (n WindowName) matcher() func(desktop.Window) bool {
	var patterns []string
	for _, spelling := range spellings(strings.Join(strings.Fields(n.Title), " ")) {
		patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(spelling, "")), `\*`, ".*"))
	}
	title := regexp.MustCompile(`(?is)^[*•● ]*(?:` + strings.Join(patterns, "|") + `)[*•● ]*$`)
	return func(w desktop.Window) bool {
		sameKind := w.Kind == desktop.Dialog && n.Dialog || w.Kind == desktop.Ordinary && !n.Dialog
		if !sameKind || n.App != "" && !strings.EqualFold(w.App, n.App) || n.Saved && NameOfWindow(w).IsUnsaved() {
			return false
		}
		return title.MatchString(strings.Join(strings.Fields(w.Title), " "))
	}
}

// spellings returns a title, and that title with fewer and fewer of the folders of its first path.
// A script has only the path that it typed, while many applications show only the file's name.
func spellings(title string) []string {
	const mostFolders = 40
	all := []string{title}
	start := pathStart.FindStringIndex(title)
	if start == nil {
		return all
	}
	before, rest := title[:start[0]], title[start[0]:]
	for range mostFolders {
		end := strings.IndexAny(rest, `/\*`)
		if end < 0 || rest[end] == '*' {
			break
		}
		rest = rest[end+1:]
		if rest != "" && rest[0] != '*' && rest[0] != ' ' {
			all = append(all, before+rest)
		}
	}
	return all
}

// hasTwin reports whether only numbers or dates tell a window from another of these.
func hasTwin(window desktop.Window, all []desktop.Window) bool {
	fits := NameOfWindow(window).Lasting(func(string) bool { return true }).matcher()
	return slices.ContainsFunc(all, func(w desktop.Window) bool { return w.ID != window.ID && fits(w) })
}
