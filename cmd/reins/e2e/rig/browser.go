package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// loopbackOnly keeps a browser from reaching anything but this machine.
const loopbackOnly = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

var quietBrowser = []string{"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "disable-extensions", "disable-dev-shm-usage", "test-type"}

// notAFault matches what Chromium logs by itself, such as a refusal by the API, a daemon that has ended, or a test's reading of a canvas.
var notAFault = regexp.MustCompile(`Failed to load resource|\[DOM\]|WebSocket connection to|willReadFrequently`)

// Browser is a real Chromium with the dashboard open.
type Browser struct {
	ctx context.Context
	t   testing.TB
}

// Browse opens the dashboard, at a task if id is not empty, in a browser with no window.
func (r *Reins) Browse(id string) *Browser {
	b := newBrowser(r.t, "chromium-headless-shell", Environ(r.t), chromedp.Headless)
	b.Do(chromedp.EmulateViewport(1280, 800))
	return b.SignIn(r, id)
}

// BrowseOn is Browse with a window on the right of the screen.
func (r *Reins) BrowseOn(screen *Screen, id string) *Browser {
	b := newBrowser(r.t, "chromium", screen.Env, chromedp.WindowSize(640, 760), chromedp.Flag("window-position", "640,20"), chromedp.Flag("ozone-platform", "x11"))
	return b.SignIn(r, id)
}

func newBrowser(t testing.TB, program string, env []string, options ...chromedp.ExecAllocatorOption) *Browser {
	path, err := exec.LookPath(program)
	Must(t, err)
	options = append(options, chromedp.ExecPath(path), chromedp.NoInheritEnv, chromedp.Env(env...), chromedp.UserDataDir(ShortTempDir(t)),
		chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck, chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*Patience),
		chromedp.Flag("host-resolver-rules", loopbackOnly), chromedp.Flag("password-store", "basic"))
	for _, flag := range quietBrowser {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, closeProcess := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(closeProcess)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return watchConsole(ctx, t)
}

// watchConsole fails the test if the page logs anything.
func watchConsole(ctx context.Context, t testing.TB) *Browser {
	Must(t, chromedp.Do(ctx))
	faults := &Output{}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			text := fmt.Sprint(message)
			if err == nil && !notAFault.MatchString(text) {
				fmt.Fprintln(faults, text)
			}
		}
	}()
	t.Cleanup(func() { Equal(t, "the browser's console", faults.String(), "") })
	return &Browser{ctx: ctx, t: t}
}

// NewWindow opens an address in another window of the same browser.
func (b *Browser) NewWindow(url string) *Browser {
	ctx, closeTab := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	b.t.Cleanup(closeTab)
	window := watchConsole(ctx, b.t)
	// Many windows with a spinner each, drawn in software, would take all of a small machine.
	window.prefer("prefers-reduced-motion", "reduce")
	window.Do(chromedp.EmulateViewport(900, 600), chromedp.Navigate(url))
	return window
}

// BeforeLoad has a script run ahead of the page's own, at each later load.
func (b *Browser) BeforeLoad(script string) {
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	Must(b.t, err)
}

// Reload loads the page again, and waits until it has heard from the daemon.
func (b *Browser) Reload() {
	b.t.Helper()
	b.Do(chromedp.Reload())
	b.Until(`$("#hotkey").textContent`)
}

// SignIn follows a new link to the dashboard.
func (b *Browser) SignIn(r *Reins, id string) *Browser {
	link, err := r.Client.Link(b.t.Context(), id)
	Must(b.t, err)
	b.Do(chromedp.Navigate(link))
	b.Until(`document.querySelector("#hotkey").textContent`)
	return b
}

// Do runs actions in the page.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, Patience)
	defer cancel()
	Must(b.t, chromedp.Do(ctx, actions...))
}

// Eval returns an expression's value as text. It may be a promise, and may use $ for querySelector.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*Patience)
	defer cancel()
	wrapped := `(async ($) => String(await (` + expression + `)))((s) => document.querySelector(s))`
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string](wrapped, chromedp.EvalAwaitPromise))
	Must(b.t, err)
	return value
}

// Until waits for an expression to be truthy.
func (b *Browser) Until(expression string) {
	b.t.Helper()
	Eventually(b.t, expression, func() bool {
		time.Sleep(10 * time.Millisecond)
		return b.Eval("Boolean("+expression+")") == "true"
	})
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// Text returns what a person reads in an element; "" if it is absent or hidden.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return b.Eval(fmt.Sprintf(`$(%s)?.checkVisibility() ? $(%[1]s).innerText : ""`, quoted(selector)))
}

// Shows waits until an element shows each part.
func (b *Browser) Shows(selector string, parts ...string) {
	b.t.Helper()
	for _, part := range parts {
		b.Until(fmt.Sprintf(`$(%s)?.checkVisibility() && $(%[1]s).innerText.includes(%s)`, quoted(selector), quoted(part)))
	}
}

// Click clicks an element once it can be clicked.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.ClickAt(b.Place(selector))
}

// ClickAt clicks a point of the page, whatever is there.
func (b *Browser) ClickAt(at image.Point) {
	b.t.Helper()
	b.Do(chromedp.MouseClickXY(float64(at.X), float64(at.Y)))
}

// Place returns the middle of an element, in the page's pixels, once it can be clicked.
func (b *Browser) Place(selector string) image.Point {
	b.t.Helper()
	return b.place(selector, "0", "0")
}

// OnScreen returns the middle of an element, in screen pixels.
func (b *Browser) OnScreen(selector string) image.Point {
	b.t.Helper()
	return b.place(selector, "screenX + (outerWidth - innerWidth) / 2", "screenY + outerHeight - innerHeight - (outerWidth - innerWidth) / 2")
}

func (b *Browser) place(selector, left, top string) (at image.Point) {
	b.t.Helper()
	element := "$(" + quoted(selector) + ")"
	// An answer that has moved is unavailable for a while, which the page notes in its next frames.
	b.Until(`await (async (element) => {
		element?.scrollIntoView({block: "nearest"});
		for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);
		return element?.checkVisibility() && !element.disabled && element.ariaDisabled !== "true";
	})(` + element + `)`)
	_, err := fmt.Sscan(b.Eval(fmt.Sprintf(`((r) => Math.round(%[2]s + r.x + r.width / 2) + " " + Math.round(%[3]s + r.y + r.height / 2))(%[1]s.getBoundingClientRect())`,
		element, left, top)), &at.X, &at.Y)
	Must(b.t, err)
	return at
}

// Type presses keys, wherever the focus is.
func (b *Browser) Type(keys string) {
	b.t.Helper()
	b.Do(chromedp.KeyEvent(keys))
}

// AllowDownloads returns the folder that they go to.
func (b *Browser) AllowDownloads() string {
	folder := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	Must(b.t, err)
	return folder
}

// Scheme sets the person's preference to light or dark.
func (b *Browser) Scheme(name string) { b.prefer("prefers-color-scheme", name) }

func (b *Browser) prefer(feature, value string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: feature, Value: value}}})
	Must(b.t, err)
}

// Shot saves a screenshot into the folder that REINS_SHOTS names, if it is set.
func (b *Browser) Shot(name string) {
	if dir := os.Getenv("REINS_SHOTS"); dir != "" {
		time.Sleep(300 * time.Millisecond) // for its pictures to load
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		Must(b.t, err)
		Must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644))
	}
}
