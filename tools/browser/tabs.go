package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	cdptarget "github.com/chromedp/cdproto/target"

	"reins/tools"
	"reins/tools/browser/devtools"
)

// tabWait is how long a tab gets to open or to close.
const tabWait = time.Minute

// tabSet follows the browser's tabs and pop-ups.
type tabSet struct {
	browser devtools.Session
	notices *notices

	mu        sync.Mutex
	list      []*tab
	current   *tab // nil while there is none
	bySession map[string]*tab
	// attended says that a call is under way. At other times an alert is left for the person to read.
	attended bool
}

// autoAttach holds each new target of a type before its first script, until it is told to run.
func autoAttach(kind string) cdptarget.SetAutoAttachParams {
	return cdptarget.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: cdptarget.Filter{{Type: kind}}}
}

// watch begins to follow the tabs, and waits for the first.
func (s *tabSet) watch(ctx context.Context) error {
	if _, err := devtools.Call(ctx, s.browser, cdptarget.SetAutoAttach, autoAttach("page")); err != nil {
		return err
	}
	if err := s.await(ctx, func() bool { return s.current != nil }); err != nil {
		return err
	}
	return s.awaitSetUp(ctx)
}

// awaitSetUp waits for a new tab to have carried out its first commands. If a navigation overtakes those, its process crashes.
func (s *tabSet) awaitSetUp(ctx context.Context) error {
	t, _, _, err := s.front()
	if err == nil {
		_, err = ask(ctx, t.top, page.GetFrameTree, cdp.Empty{})
	}
	return err
}

// await calls done under the lock.
func (s *tabSet) await(ctx context.Context, done func() bool) error {
	return poll(ctx, tabWait, eventPoll, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		select {
		case <-s.browser.Conn.Closed():
			return devtools.ErrClosed
		default:
		}
		if !done() {
			return notYet{errors.New("the browser's tabs do not respond")}
		}
		return nil
	})
}

func (s *tabSet) handle(event devtools.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner := s.bySession[event.Session]
	devtools.On(event, cdptarget.AttachedToTarget, func(e cdptarget.EventAttachedToTarget) { s.attach(owner, event.Session, e) })
	devtools.On(event, cdptarget.DetachedFromTarget, func(e cdptarget.EventDetachedFromTarget) { s.detach(string(e.SessionID)) })
	if owner == nil {
		return
	}
	owner.handle(event)
	if s.attended && event.Method == page.JavascriptDialogOpening.Method {
		owner.dialogs.closeUnasking(s.notices)
	}
}

// attach takes in a new tab or, if owner is not nil, one of its frames that has a process of its own.
func (s *tabSet) attach(owner *tab, parent string, e cdptarget.EventAttachedToTarget) {
	session := devtools.Session{Conn: s.browser.Conn, ID: string(e.SessionID)}
	if owner == nil {
		owner = newTab(session, e.TargetInfo)
		if s.current != nil {
			s.current.activity.end(openingWindow)
		}
		s.list, s.current = append(s.list, owner), owner
	} else {
		owner.addRenderer(session, parent, cdp.FrameID(e.TargetInfo.TargetID))
	}
	if s.bySession == nil {
		s.bySession = map[string]*tab{}
	}
	s.bySession[session.ID] = owner
}

// detach goes back to the tab that opened a closed one, or else to the last.
func (s *tabSet) detach(session string) {
	owner := s.bySession[session]
	delete(s.bySession, session)
	if owner == nil {
		return
	}
	owner.removeRenderer(session)
	if owner.top.session.ID != session {
		return
	}
	s.list = slices.DeleteFunc(s.list, func(t *tab) bool { return t == owner })
	if s.current != owner {
		return
	}
	s.current = nil
	for _, t := range s.list {
		s.current = t
		if t.id == owner.opener {
			break
		}
	}
}

// attend says whether a call is under way.
func (s *tabSet) attend(attended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attended = attended
	for _, t := range s.list {
		if attended {
			t.dialogs.closeUnasking(s.notices)
		}
	}
}

// front returns the current tab, its number, and how many there are.
func (s *tabSet) front() (t *tab, number, count int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return nil, 0, 0, errors.New("the browser's window has been closed")
	}
	return s.current, slices.Index(s.list, s.current) + 1, len(s.list), nil
}

func (s *tabSet) open(ctx context.Context) error {
	made, err := devtools.Call(ctx, s.browser, cdptarget.CreateTarget, cdptarget.CreateTargetParams{URL: "about:blank"})
	if err != nil {
		return err
	}
	if err := s.await(ctx, func() bool { return slices.ContainsFunc(s.list, func(t *tab) bool { return t.id == made.TargetID }) }); err != nil {
		return err
	}
	return s.awaitSetUp(ctx)
}

func (s *tabSet) switchTo(number int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if number > len(s.list) {
		return fmt.Errorf("there are only %d tabs", len(s.list))
	}
	s.current = s.list[number-1]
	return nil
}

func (s *tabSet) closeCurrent(ctx context.Context) error {
	closing, _, count, err := s.front()
	if err != nil {
		return err
	}
	if count == 1 {
		return errors.New("the last tab stays open until the run ends")
	}
	if _, err := devtools.Call(ctx, s.browser, cdptarget.CloseTarget, cdptarget.CloseTargetParams{TargetID: closing.id}); err != nil {
		return err
	}
	return s.await(ctx, func() bool { return !slices.Contains(s.list, closing) })
}

// describe lists the tabs, one to a line.
func (s *tabSet) describe(ctx context.Context) (string, error) {
	targets, err := devtools.Call(ctx, s.browser, cdptarget.GetTargets, cdptarget.GetTargetsParams{})
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := make([]string, len(s.list))
	for _, info := range targets.TargetInfos {
		at := slices.IndexFunc(s.list, func(t *tab) bool { return t.id == info.TargetID })
		if at < 0 {
			continue
		}
		lines[at] = fmt.Sprintf("%d. %q %s", at+1, tools.Shorten(info.Title, 100), tools.Shorten(info.URL, 300))
		if s.list[at] == s.current {
			lines[at] += " (current)"
		}
	}
	return strings.Join(lines, "\n"), err
}
