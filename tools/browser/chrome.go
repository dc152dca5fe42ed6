package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"reins/control"
	"reins/control/proc"
	"reins/hitl"
	"reins/tools"
)

// Find returns the browser's program.
func Find() (string, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
		`C:\Program Files\Google\Chrome\Application\chrome.exe`, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("the browser tool needs Chromium or Chrome: on Debian, run `sudo apt install chromium`")
}

var browsers tools.PerRun[chrome]

// chrome is a run's browser, started by its first call.
type chrome struct {
	callMu  sync.Mutex      // one call at a time; it guards the next three
	first   context.Context // of the first tab, which owns the browser; nil until it has started
	tabs    []tab
	current int // the current tab's place in tabs

	mu      sync.Mutex
	allowed hitl.Scope // a private address that the call under way was allowed
	notices []string
}

type tab struct {
	id  target.ID
	ctx context.Context
}

// notice keeps a few words for the next result.
func (c *chrome) notice(format string, args ...any) {
	const maxNotices = 5
	c.mu.Lock()
	defer c.mu.Unlock()
	if text := fmt.Sprintf(format, args...); len(c.notices) < maxNotices && !slices.Contains(c.notices, text) {
		c.notices = append(c.notices, text)
	}
}

func (c *chrome) allowForCall(scope hitl.Scope) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.allowed = scope
}

// permit never asks: a page must not be able to raise prompts.
func (c *chrome) permit(has func(hitl.Scope) bool) func(context.Context, hitl.Scope) error {
	return func(_ context.Context, scope hitl.Scope) error {
		c.mu.Lock()
		allowed := c.allowed == scope
		c.mu.Unlock()
		if allowed || has(scope) {
			return nil
		}
		c.notice("The page was kept from %s, a private address. Navigate there to ask for it.", scope.Detail())
		return fmt.Errorf("%s is a private address, which needs an approval of its own", scope.Detail())
	}
}

func (c *chrome) start(ctx context.Context, env *tools.Env) error {
	if c.first != nil && c.first.Err() == nil {
		return nil
	}
	path, err := Find()
	if err != nil {
		return err
	}
	tree, kill, err := env.Resources.NewTree(ctx)
	if err != nil {
		return err
	}
	gateway, err := startProxy(ctx, c.permit(env.Has))
	if err != nil {
		return err
	}
	profile, err := os.MkdirTemp("", "reins-browser-")
	if err != nil {
		gateway.close()
		return err
	}
	// Its temporary files go into the profile, as a killed browser removes none.
	environ := append(slices.Clone(env.Environ), tree.Mark(), "TMPDIR="+profile)
	allocator, release := chromedp.NewExecAllocator(context.Background(), flags(path, profile, gateway.address, environ)...)
	first, _ := chromedp.NewContext(allocator) // release ends it
	end := sync.OnceFunc(func() {
		gateway.close()
		release()
		kill()
		_ = os.RemoveAll(profile) // the OS clears what is left
	})
	env.Resources.OnClose(end)
	starting := context.AfterFunc(ctx, end)
	err = chromedp.Do(first)
	if err == nil {
		_, err = chromedp.CallBrowser(first, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny})
	}
	if !starting() || err != nil {
		go end()
		return fmt.Errorf("the browser did not start: %w", errors.Join(context.Cause(ctx), err))
	}
	c.first, c.tabs, c.current = first, []tab{{chromedp.FromContext(first).Target.TargetID, first}}, 0
	go c.dismissDialogs(first)
	return nil
}

func flags(path, profile, proxy string, environ []string) []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(profile), chromedp.NoInheritEnv, chromedp.Env(environ...), chromedp.ModifyCmdFunc(proc.DetachGroup),
		chromedp.ProxyServer("http://" + proxy), chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("password-store", "basic"), chromedp.Flag("ozone-platform", "x11"),
		// Left alone, it reports forms and pages to Google.
		chromedp.Flag("disable-features", "Translate,AutofillServerCommunication,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,"+
			"AimEnabled,AimServerEligibilityEnabled,AimServerRequestOnStartupEnabled"),
		chromedp.Flag("component-updater", "url-source=http://"+nowhere),
		chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck, chromedp.WSURLReadTimeout(time.Minute),
	}
	for _, name := range []string{"start-maximized", "disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "disable-extensions"} {
		options = append(options, chromedp.Flag(name, true))
	}
	for _, service := range []string{"gaia-url", "gcm-checkin-url", "google-base-url"} {
		options = append(options, chromedp.Flag(service, "http://"+nowhere))
	}
	if os.Geteuid() == 0 { // it will not start otherwise
		options = append(options, chromedp.NoSandbox, chromedp.Flag("test-type", true))
	}
	return options
}

// dismissDialogs keeps a page's alert from blocking every later call. It agrees to nothing but leaving.
func (c *chrome) dismissDialogs(tab context.Context) {
	for dialog, err := range chromedp.Events(tab, page.JavascriptDialogOpening) {
		if err != nil {
			return
		}
		c.notice("The page showed a dialog (%s), which was dismissed: %q", dialog.Type, tools.Shorten(dialog.Message, 300))
		_, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: dialog.Type == page.DialogTypeBeforeunload})
	}
}

// tabContext returns a tab's context that also ends with the call's, and knows of its run's pauses.
func tabContext(call, tab context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(control.WithRunOf(tab, call))
	unhook := context.AfterFunc(call, cancel)
	return ctx, func() { unhook(); cancel() }
}

// refresh brings the list of tabs up to date. One that the page has opened becomes the current one.
func (c *chrome) refresh(call context.Context) (titles []string, err error) {
	ctx, cancel := tabContext(call, c.first)
	defer cancel()
	targets, err := chromedp.Targets(ctx)
	if err != nil {
		return nil, err
	}
	pages := map[target.ID]*target.Info{}
	current := c.tabs[c.current].id
	for _, info := range targets {
		if info.Type != "page" {
			continue
		}
		pages[info.TargetID] = info
		if !slices.ContainsFunc(c.tabs, func(t tab) bool { return t.id == info.TargetID }) {
			attached, _ := chromedp.NewContext(c.first, chromedp.WithTargetID(info.TargetID)) // the browser's end ends it
			if err := chromedp.Do(attached); err != nil {
				return nil, err
			}
			go c.dismissDialogs(attached)
			c.tabs, current = append(c.tabs, tab{info.TargetID, attached}), info.TargetID
		}
	}
	left := slices.DeleteFunc(slices.Clone(c.tabs), func(t tab) bool { return pages[t.id] == nil })
	if len(left) == 0 {
		return nil, errors.New("the browser's window has been closed")
	}
	c.tabs, c.current = left, max(0, slices.IndexFunc(left, func(t tab) bool { return t.id == current }))
	for i, t := range c.tabs {
		title := fmt.Sprintf("%d. %q %s", i+1, tools.Shorten(pages[t.id].Title, 100), tools.Shorten(pages[t.id].URL, 300))
		if i == c.current {
			title += " (current)"
		}
		titles = append(titles, title)
	}
	return titles, nil
}
