package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"reins/hitl"
	"reins/tools"
	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
	"reins/tools/desktop"
	"reins/tools/egress"
	"reins/tools/seat"
	"reins/tools/web"
)

// step is one call's use of the browser.
type step struct {
	chrome *chrome
	env    *tools.Env
	input  *seat.Channel
	began  time.Time
	tab    *tab
	// actedIn is the renderer of the element that was last used, or nil.
	actedIn *renderer
	// askedForFile is the field whose dialog the step before asked for; zero if none did.
	askedForFile outline.Key
	// settled says that the page's answer has been waited for.
	settled bool
	// value is the page as it was read whole, or nil.
	value *tools.Value
}

// beginStep needs the browser's lock for calls. The caller must call end.
func beginStep(c *chrome, env *tools.Env) (*step, error) {
	s := &step{chrome: c, env: env, input: env.Seat.OpenChannel(), began: time.Now()}
	if err := s.followTab(); err != nil {
		return nil, err
	}
	c.access.set(env.Has, env.Scopes...)
	c.tabs.attend(true)
	return s, nil
}

func (s *step) end() {
	s.chrome.access.set(s.env.Has)
	s.chrome.tabs.attend(false)
	for _, r := range s.tab.allRenderers() {
		devtools.Send(r.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: objectGroup})
	}
}

// followTab moves on to the current tab, which changes when a page opens or closes one.
func (s *step) followTab() error {
	front, _, _, err := s.chrome.tabs.front()
	if err == nil {
		s.tab = front
	}
	return err
}

// refuseDashboard keeps a run from answering its own requests.
func refuseDashboard(page *outline.Page) error {
	for _, document := range page.Documents() {
		if seat.ShowsDashboard(desktop.Window{Title: document.Title}) {
			return errors.New("the page is reins's own dashboard, which takes no input from a task")
		}
	}
	return nil
}

func (b browse) Run(ctx context.Context, env *tools.Env) (result tools.Result, err error) {
	p, isPrepared := env.Aim.Prepared.(prepared)
	if !isPrepared {
		p = prepared{browse: b}
	}
	var allowed hitl.Scope
	if b.is("navigate", "new_tab") {
		if p.URL, allowed, err = confirmAddress(ctx, env, b.URL); err != nil {
			return result, err
		}
	}
	browser := browserOf(env)
	browser.calling.Lock()
	defer browser.calling.Unlock()
	c, err := browser.open(ctx, env)
	if err != nil {
		return result, cmp.Or(context.Cause(ctx), err)
	}
	s, err := beginStep(c, env)
	if err != nil {
		return result, err
	}
	defer s.end()
	c.access.set(env.Has, append([]hitl.Scope{allowed}, env.Scopes...)...)
	result, err = s.run(ctx, p)
	if unsaved := c.profile.saveCookies(ctx, c.session); unsaved != nil && ctx.Err() == nil {
		c.notices.add("The profile's cookies could not be saved: %v", unsaved)
	}
	result.Text = strings.TrimSpace(strings.Join(append(c.notices.take(), result.Text), "\n"))
	if err != nil {
		s.input.Failed()
		return result, cmp.Or(context.Cause(ctx), err)
	}
	return result, nil
}

// confirmAddress returns the address in full. For a private one it asks, and returns the scope that was allowed.
func confirmAddress(ctx context.Context, env *tools.Env, given string) (full string, allowed hitl.Scope, err error) {
	address, _ := web.ParseURL(given)
	_, err = egress.Resolve(ctx, web.HostPort(address), func(ctx context.Context, scope hitl.Scope) error {
		allowed = scope
		return env.Confirm(ctx, scope)
	})
	return address.String(), allowed, err
}

// run does what the call asks, and tells how the page answered.
func (s *step) run(ctx context.Context, p prepared) (tools.Result, error) {
	switch p.Action {
	case "tabs":
		list, err := s.chrome.tabs.describe(ctx)
		return tools.Result{Text: tools.Cap(list)}, err
	case "screenshot":
		if err := s.bringToFront(ctx); err != nil {
			return tools.Result{}, err
		}
		// Capture the whole desktop, so that coordinates mean the same as in every other tool.
		return s.env.Look(ctx, tools.WholeScreen)
	}
	if p.is(inputActions...) {
		defer s.catchFileDialogs()()
	}
	from := s.tab
	s.chrome.downloads.expect(p.SaveTo != "")
	defer s.chrome.downloads.refuse()
	err := s.act(ctx, p)
	if ctx.Err() != nil || err != nil && !p.is(inputActions...) {
		return tools.Result{}, err
	}
	defer s.input.Handled()
	// A failure may have changed the page too.
	text, unread := s.report(ctx, p.browse, from)
	if err != nil && (text == nothingChanged || isQuestion(err)) {
		text = ""
	}
	if err = cmp.Or(err, unread); err == nil {
		err = s.finishDownload(ctx, p.browse)
	}
	result := tools.Result{Text: text}
	if p.HasValue() {
		result.Value = s.value
	}
	return result, err
}

func (b browse) HasValue() bool { return b.is("read") }

func (s *step) act(ctx context.Context, p prepared) error {
	switch p.Action {
	case "navigate":
		return s.navigate(ctx, p.URL)
	case "new_tab":
		if err := cmp.Or(s.chrome.tabs.open(ctx), s.followTab()); err != nil {
			return err
		}
		return s.navigate(ctx, p.URL)
	case "switch_tab":
		return s.chrome.tabs.switchTo(p.Tab)
	case "close_tab":
		return s.chrome.tabs.closeCurrent(ctx)
	case "back":
		return s.back(ctx)
	case "wait":
		return s.wait(ctx, p.browse)
	case "dialog":
		return s.answerDialog(ctx, *p.Accept, p.Text)
	case "fill":
		return s.fill(ctx, p)
	case "drag":
		return s.drag(ctx, p)
	case "upload":
		return s.upload(ctx, p)
	case "read", "find":
		return nil
	}
	return s.use(ctx, &p.elements[0], func(el *element) error {
		switch p.Action {
		case "hover":
			return s.hover(ctx, el)
		case "key":
			return s.key(ctx, el, p.browse)
		case "scroll":
			return s.scroll(ctx, el, point{float64(p.DX), float64(p.DY)})
		}
		return s.clickOrDownload(ctx, el, p.browse)
	})
}

func (s *step) bringToFront(ctx context.Context) error {
	_, err := devtools.Call(ctx, s.tab.top.session, page.BringToFront, cdp.Empty{})
	return err
}

func (s *step) navigate(ctx context.Context, address string) error {
	session := s.tab.top.session
	if err := s.tab.dialogs.cancel(ctx); err != nil {
		return err
	}
	defer s.env.Seat.Navigated()
	outcome, err := devtools.Call(ctx, session, page.Navigate, page.NavigateParams{URL: address})
	switch {
	case err != nil:
		// At a timeout the browser lives on, and its request must not.
		devtools.Send(session, page.StopLoading, cdp.Empty{})
		return err
	case outcome.IsDownload:
		return s.chrome.downloads.awaitStart(ctx)
	case outcome.ErrorText != "":
		return fmt.Errorf("the page did not load: %s", outcome.ErrorText)
	}
	return nil
}

func (s *step) back(ctx context.Context) error {
	session := s.tab.top.session
	if err := s.tab.dialogs.cancel(ctx); err != nil {
		return err
	}
	history, err := devtools.Call(ctx, session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	if history.CurrentIndex == 0 {
		s.chrome.notices.add("This tab has no earlier page.")
		return nil
	}
	defer s.env.Seat.Navigated()
	s.tab.activity.begin(startingNavigation, startWait)
	_, err = devtools.Call(ctx, session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
	return err
}
