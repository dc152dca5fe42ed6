package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/browser/outline"
)

const (
	nothingChanged = "Nothing changed on the page."
	mostMatches    = 30
)

// shownPage is what a planner was last told of a tab.
type shownPage struct {
	page  *outline.Page // nil before the first time
	lines []outline.Line
}

// report waits for the page's answer, and words it. from is the tab in which the step began.
func (s *step) report(ctx context.Context, b browse, from *tab) (string, error) {
	page, err := s.settledPage(ctx, b)
	if front, number, count, _ := s.chrome.tabs.front(); front != nil && front != from {
		s.chrome.notices.add("Now in tab %d of %d.", number, count)
		_ = s.bringToFront(ctx) // only the person would miss it
	}
	if isQuestion(err) && !b.is("find") {
		return "The page waits, as " + err.Error() + ".", nil
	}
	if err != nil {
		return "", err
	}
	lines, before := page.Lines(), s.tab.shown
	if b.is("find") {
		return search(page, lines, b.sought()), nil
	}
	s.tab.shown = shownPage{page, lines}
	whole := outline.Join(lines)
	if !page.SameDocument(before.page) || s.tab != from || b.is("read", "navigate", "switch_tab") {
		if status := s.tab.activity.httpStatus(); status >= http.StatusBadRequest {
			s.chrome.notices.add("The server answered %d %s.", status, http.StatusText(status))
		}
		read := tools.Paged(whole, b.Offset)
		s.value = read.Value
		return read.Text, nil
	}
	switch changes := outline.Diff(before.lines, lines); {
	case changes == "":
		return nothingChanged, nil
	case len(changes) < len(whole):
		return tools.Cap(changes), nil
	}
	return tools.Page(whole, 0), nil
}

// settledPage reads the page once it has answered. If its tab closes just then, it reads the next.
func (s *step) settledPage(ctx context.Context, b browse) (page *outline.Page, err error) {
	for {
		if !b.is("read", "find") && !s.settled || s.tab.activity.since(s.began).parsing {
			err = s.settle(ctx)
		}
		if err == nil {
			page, err = s.capture(ctx)
		}
		if !errors.Is(err, errGone) {
			return page, err
		}
		if err = s.followTab(); err != nil {
			return nil, err
		}
	}
}

func search(page *outline.Page, lines []outline.Line, text string) string {
	found, count := page.Search(lines, text, mostMatches)
	switch {
	case count == 0:
		return "No line of the page has " + tools.Quote(text) + "."
	case count > mostMatches:
		found += fmt.Sprintf("\nThese are the first %d of %d lines.", mostMatches, count)
	}
	return tools.Cap("Lines that have it, each after its offset for read:\n" + found)
}

// wait waits for a text to show or to go or, with none, for some time.
func (s *step) wait(ctx context.Context, b browse) error {
	limit := nameWait
	if b.MS > 0 {
		limit = time.Duration(b.MS) * time.Millisecond
	}
	control.ExtendClocks(ctx, limit)
	if b.sought() == "" {
		return control.Wait(ctx, limit)
	}
	return poll(ctx, limit, capturePoll, func() error {
		if err := s.followTab(); err != nil {
			return err
		}
		page, err := s.capture(ctx)
		switch {
		case errors.Is(err, errGone):
			return notYet{err}
		case err != nil:
			return err
		case page.Shows(b.sought()) != b.Gone && !s.tab.activity.since(s.began).parsing:
			return nil
		case b.Gone:
			return notYet{fmt.Errorf("%s is still on the page after %s", tools.Quote(b.sought()), limit)}
		}
		return notYet{fmt.Errorf("%s %w after %s", tools.Quote(b.sought()), tools.ErrGone, limit)}
	})
}
