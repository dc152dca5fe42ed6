package locate

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
)

// mostTexts is how many of the texts that have appeared an outcome keeps, and longestText how much of each.
const (
	mostTexts   = 5
	longestText = 200
)

var (
	messageRoles = []string{"alert", "notification", "heading", "status bar", desktop.RoleLabel, "paragraph", "section"}
	numbers      = regexp.MustCompile(`[\d.,]*\d`)
)

// Act is what is known of an action when its outcome is worked out.
type Act struct {
	// Window got it. It is zero for a launch.
	Window desktop.Window
	// Control was clicked, or had the keyboard. It may be zero.
	Control desktop.Element
	// Click says that it was one, and Enter that its last key was that.
	Click, Enter bool
}

// Submits reports whether the window is likely to answer the action with a message.
func (a Act) Submits() bool {
	isButton := a.Control.Role == desktop.RoleButton && !a.Control.InToolBar || a.Control.Role == "link"
	return a.Click && isButton || a.Enter && (isButton || isField(a.Control))
}

// Toggles reports whether the action checks or unchecks its control.
func (a Act) Toggles() bool {
	return a.Click && (a.Control.Role == "check box" || a.Control.Role == "radio button")
}

// Outcome returns what an action brought about between this scene and a later one.
func (s *Scene) Outcome(after *Scene, act Act) tools.Outcome {
	outcome := s.changes(after, act)
	outcome.OldNumbers = s.shownNumbers(append([]string{outcome.Renamed}, outcome.Opened...))
	return outcome
}

func (s *Scene) changes(after *Scene, act Act) tools.Outcome {
	outcome := tools.Outcome{Focus: after.NameOf(after.Focus)}
	opened := keep(after.Windows, func(w desktop.Window) bool {
		// Another application's main window may be the person's own doing.
		related := w.PID == act.Window.PID || w.Kind == desktop.Dialog || act.Window.ID == desktop.NoWindow
		return related && !hasWindow(s.Windows, w.ID) && (w.Kind == desktop.Ordinary || w.Kind == desktop.Dialog)
	})
	for _, window := range opened {
		outcome.Opened = append(outcome.Opened, after.NameOf(window.ID))
	}
	if len(opened) > 0 && opened[0].Kind == desktop.Dialog && isMessageBox(after.elements(opened[0])) {
		outcome.Texts, outcome.TextsIn = newTexts(nil, after.elements(opened[0])), outcome.Opened[0]
	}
	was, wasOpen := s.Window(act.Window.ID)
	now, isOpen := after.Window(act.Window.ID)
	outcome.Closed = wasOpen && !isOpen
	outcome.Owned = was.Kind == desktop.Dialog && slices.ContainsFunc(s.Windows, func(w desktop.Window) bool { return w.PID == was.PID && w.Kind == desktop.Ordinary })
	if outcome.Closed && outcome.Owned {
		outcome.Former, outcome.Renamed = s.renamed(after, after.Focus)
	}
	if !wasOpen || !isOpen {
		return outcome
	}
	outcome.Former, outcome.Renamed = s.renamed(after, now.ID)
	before, since := s.elements(was), after.elements(now)
	if at := slices.IndexFunc(since, func(e tools.Listed) bool { return e.Ref == act.Control.Ref }); at >= 0 && act.Toggles() {
		outcome.Control = new(nameAmong(since, since[at]))
		outcome.Control.Checked = &since[at].Checked
	}
	if act.Submits() && len(before) > 0 && len(opened) == 0 {
		outcome.Texts, outcome.TextsIn = newTexts(before, since), after.NameOf(now.ID)
	}
	return outcome
}

// renamed returns a window's two names, or none if its title has not changed, or has only gained the mark of unsaved changes.
func (s *Scene) renamed(after *Scene, id desktop.WindowID) (former, later string) {
	was, wasOpen := s.Window(id)
	now, isOpen := after.Window(id)
	saved := NameOfWindow(was).IsUnsaved() && !NameOfWindow(now).IsUnsaved()
	if !wasOpen || !isOpen || !saved && WithoutUnsavedMark(now.Title) == WithoutUnsavedMark(was.Title) {
		return "", ""
	}
	return s.NameOf(id), after.NameOf(id)
}

// isMessageBox reports whether a dialog only tells or asks something. Its title often does not say what.
func isMessageBox(elements []tools.Listed) bool {
	const mostElements = 10
	return len(elements) <= mostElements && !slices.ContainsFunc(elements, func(e tools.Listed) bool { return mayTakeText(e.Element) })
}

// MessageOf returns the words of a dialog, or "" if it does not tell them.
func MessageOf(ctx context.Context, env *tools.Env, dialog desktop.Window) string {
	texts := newTexts(nil, Survey{IncludeCovered: true}.tree(ctx, env, dialog).Listed())
	return strings.Join(strings.Fields(strings.Join(slices.Compact(texts), " ")), " ")
}

// newTexts returns the messages that show now and did not before. One in which only a number has changed is not new.
func newTexts(before, now []tools.Listed) (texts []string) {
	known := map[string]bool{}
	for _, e := range before {
		known[numbers.ReplaceAllString(e.Shown(), "")] = true
	}
	fresh := keep(now, func(e tools.Listed) bool {
		isMessage := slices.Contains(messageRoles, e.Role) && !e.Editable && !e.InMenu && !e.InToolBar
		return isMessage && e.Shown() != "" && !known[numbers.ReplaceAllString(e.Shown(), "")]
	})
	slices.SortStableFunc(fresh, func(a, b tools.Listed) int {
		return slices.Index(messageRoles, a.Role) - slices.Index(messageRoles, b.Role)
	})
	for _, e := range fresh[:min(len(fresh), mostTexts)] {
		texts = append(texts, tools.Shorten(e.Shown(), longestText))
	}
	return texts
}
