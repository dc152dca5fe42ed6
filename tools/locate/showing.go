package locate

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
)

// mostReadBytes is how much of a long table is searched for a text that is out of view.
const mostReadBytes = 64 << 10

// age matches the part of a message that changes while nothing happens.
var age = regexp.MustCompile(`(?i)\b(just now|(\d+|an?|a few) ?\pL+ ago)\b`)

// Showing is how a window, or a text in it, showed at one moment. It serves to tell an answer to a step from what was there before.
type Showing struct {
	window desktop.Window
	// text is "" if the window itself is meant.
	text string
	// lines hold the text. They are those in view, unless outOfView says that the window had more.
	lines     []string
	outOfView bool
	// holders are the refs of the elements that show the text, pages those of the documents, and elements all of them.
	holders, pages, elements []string
}

// Showings returns one for each window that has an anchor, which is a window or a label in one.
func Showings(ctx context.Context, env *tools.Env, anchor Anchor) (all []Showing, err error) {
	windows, _, err := WindowsInView(env, anchor.Window)
	if errors.As(err, new(NotFound)) {
		return nil, nil
	}
	for _, window := range windows {
		s, err := Showing{window: window, text: anchor.Label}.Again(ctx, env)
		// An old message that a failed step scrolls into view is not that step's answer.
		if err == nil && len(s.elements) > 0 {
			var whole []string
			if whole, err = s.wholeLines(ctx, env); len(whole) > len(s.holders) {
				s.lines, s.outOfView = whole, true
			}
		}
		if err != nil {
			return nil, err
		}
		if s.IsThere() {
			all = append(all, s)
		}
	}
	return all, err
}

// Window returns the one that was looked at.
func (s Showing) Window() desktop.WindowID { return s.window.ID }

// IsThere reports whether the window was in view, and had the text.
func (s Showing) IsThere() bool {
	return s.window.ID != desktop.NoWindow && (s.text == "" || len(s.lines) > 0)
}

// Again looks at the same window, whatever its title has become.
func (s Showing) Again(ctx context.Context, env *tools.Env) (Showing, error) {
	all, err := visibleWindows(env)
	now := Showing{text: s.text, outOfView: s.outOfView}
	now.window, _ = (&Scene{Windows: all}).Window(s.window.ID)
	if err != nil || now.text == "" || now.window.ID == desktop.NoWindow {
		return now, err
	}
	words := toldWords(s.text)
	pick := func(_ desktop.Element, text string) []desktop.Span { return words.In(text) }
	tree := Survey{All: all, IncludeCovered: true, Pick: pick}.tree(ctx, env, now.window)
	switch {
	// A window that had a tree is only between two pages.
	case errors.Is(tree.Err, desktop.ErrNoTree) && len(s.elements) == 0:
		now.lines, err = now.linesInPixels(ctx, env, tree)
		return now, err
	case tree.Err != nil:
		return now, tree.Failure()
	}
	for _, e := range tree.Elements {
		now.elements = append(now.elements, e.Ref)
		if e.Role == "document web" {
			now.pages = append(now.pages, e.Ref)
		}
	}
	for _, spot := range tree.Spots {
		now.holders = append(now.holders, spot.Element.Ref)
	}
	if now.outOfView {
		now.lines, err = now.wholeLines(ctx, env)
		return now, err
	}
	now.lines = linesWith(words, tree.Text)
	// A long text is left out of a tree's own, and a canvas tells nothing.
	if len(now.lines) == 0 && len(now.holders) > 0 {
		now.lines = slices.Repeat([]string{s.text}, len(now.holders))
	} else if len(now.lines) == 0 && len(tree.Canvases()) > 0 {
		now.lines, _ = now.linesInPixels(ctx, env, tree) // without tesseract, the tree's word stands
	}
	return now, nil
}

// linesInPixels leaves out the rest of the line, as a letter that is misread there would pass for a change.
func (s Showing) linesInPixels(ctx context.Context, env *tools.Env, tree WindowTree) ([]string, error) {
	found, err := (&labelSearch{env: env, purpose: ToWait, seen: seenWords(s.text)}).inPixels(ctx, tree)
	if err == nil && len(found) == 0 && slices.ContainsFunc(tree.Canvases(), tree.Covered) {
		err = unreadable(s.window, ErrCovered)
	}
	return slices.Repeat([]string{s.text}, min(1, len(found))), err
}

func (s Showing) wholeLines(ctx context.Context, env *tools.Env) ([]string, error) {
	stay := func(func() error) error { return errors.ErrUnsupported }
	reading, err := desktop.Read(ctx, env.Access, s.window, desktop.ReadOptions{Enough: mostReadBytes, Scroll: stay})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil // a terminal's earlier lines do not come back by themselves
	}
	return linesWith(toldWords(s.text), reading.Text), err
}

// linesWith returns the line, or the cell, of each place where a text has the words.
func linesWith(words Words, text string) (lines []string) {
	for _, span := range words.In(text) {
		start := strings.LastIndexAny(text[:span.Start], "\t\n") + 1
		end := span.End + strings.IndexAny(text[span.End:]+"\n", "\t\n")
		lines = append(lines, strings.Join(strings.Fields(age.ReplaceAllString(text[start:end], "")), " "))
	}
	return lines
}

// Differs reports whether a later look shows that it has gone, or has been put there again.
func (s Showing) Differs(now Showing) bool {
	if !now.IsThere() {
		return true
	}
	if s.text == "" {
		return WithoutUnsavedMark(now.window.Title) != WithoutUnsavedMark(s.window.Title)
	}
	// An old line with something added, such as an error, is still the old line.
	reworded := slices.ContainsFunc(now.lines, func(line string) bool {
		return !slices.ContainsFunc(s.lines, func(old string) bool { return len(toldWords(old).In(line)) > 0 })
	})
	replaced := func(old, later []string) bool {
		return len(later) > 0 && slices.ContainsFunc(old, func(ref string) bool { return !slices.Contains(now.elements, ref) }) &&
			slices.ContainsFunc(later, func(ref string) bool { return !slices.Contains(s.elements, ref) })
	}
	return reworded || len(now.lines) > len(s.lines) || replaced(s.pages, now.pages) || !s.outOfView && replaced(s.holders, now.holders)
}
