package browser

import (
	"context"
	"errors"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"reins/control/proc"
	"reins/hitl"
	"reins/tools"
	"reins/tools/browser/devtools"
)

const (
	// quitWait is how long a browser gets to write its profile as it quits.
	quitWait       = 5 * time.Second
	cookieInterval = time.Second
)

// chrome is a running browser.
type chrome struct {
	process *proc.Piped
	session devtools.Session
	// temp holds all of its files but a kept profile.
	temp      string
	profile   *profile
	access    *access
	tabs      *tabSet
	downloads *downloads
	pdfs      *pdfs
	notices   notices
	// close kills it, and removes its files.
	close func()
}

func (c *chrome) ended() bool {
	select {
	case <-c.session.Conn.Closed():
		return true
	default:
		return false
	}
}

// watchOver cleans up once the browser has ended. Until then it saves a kept profile's cookies, as the person may log in between calls.
func (c *chrome) watchOver() {
	defer c.close()
	for {
		select {
		case <-c.process.Ended():
			return
		case <-time.After(cookieInterval):
			_ = c.profile.saveCookies(context.Background(), c.session) // the next call tells of a lasting fault
		}
	}
}

// taskBrowser is a task's browser. The first call that needs one starts it, also after the person has closed it.
type taskBrowser struct {
	// calling lets one call at a time use it.
	calling sync.Mutex

	mu      sync.Mutex
	running *chrome // nil until the first call
	closed  bool
}

func browserOf(env *tools.Env) *taskBrowser {
	return env.Resources.Lasting(func() tools.Lasting { return new(taskBrowser) }).(*taskBrowser)
}

// current returns nil if no browser is running.
func (t *taskBrowser) current() *chrome {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running == nil || t.running.ended() {
		return nil
	}
	return t.running
}

// open returns the browser, and starts it if need be.
func (t *taskBrowser) open(ctx context.Context, env *tools.Env) (*chrome, error) {
	if c := t.current(); c != nil {
		return c, nil
	}
	if t.running != nil {
		t.running.close() // it may still hold the profile
	}
	c, err := launch(ctx, env)
	if err != nil {
		return nil, err
	}
	go c.watchOver()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		go c.close()
		return nil, errors.New("the run has ended")
	}
	t.running = c
	return c, nil
}

// LeaveOpen lets the person go on at the addresses that the run was allowed.
func (t *taskBrowser) LeaveOpen(allowed func(hitl.Scope) bool) {
	if c := t.current(); c != nil {
		c.access.set(allowed)
	}
}

// Finish has a browser with a kept profile quit by itself, as only then does it write all of it.
func (t *taskBrowser) Finish(ctx context.Context) {
	c := t.current()
	if c == nil || !c.profile.kept() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, quitWait)
	defer cancel()
	_ = c.profile.saveCookies(ctx, c.session) // the browser is about to save all but those of the session
	devtools.Send(c.session, cdpbrowser.Close, cdp.Empty{})
	select {
	case <-c.process.Ended():
	case <-ctx.Done():
	}
}

// Close kills the browser.
func (t *taskBrowser) Close() {
	t.mu.Lock()
	c := t.running
	t.closed = true
	t.mu.Unlock()
	if c != nil {
		c.close()
	}
}
