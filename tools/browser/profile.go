package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/storage"
	"github.com/gofrs/flock"

	"reins/control/proc"
	"reins/tools"
	"reins/tools/browser/devtools"
)

// preferences keep the browser from offering to remember what is typed, in bubbles that cover the page.
const preferences = `{"credentials_enable_service":false,"autofill":{"profile_enabled":false,"credit_card_enabled":false}}`

// profile is the folder in which the browser keeps its settings and logins.
type profile struct {
	world  proc.Files
	folder string
	// lock is nil unless the profile is a kept one.
	lock *flock.Flock

	mu    sync.Mutex
	saved []byte // the cookies as they were last written
}

// openProfile opens the task's kept profile or, if it has none, makes one in temp. The caller must call release.
func openProfile(resources *tools.RunResources, temp string) (*profile, error) {
	p := &profile{world: resources.World(), folder: temp}
	if resources.Profile != "" {
		p.folder = filepath.Join(resources.ProfileFolder(), "browser")
		// It lies beside the profile, where no sandbox can put a link in its place. No profile's name begins with a dot.
		p.lock = flock.New(tools.KeptProfileFolder(resources.Home, "."+resources.Profile+".lock"))
	}
	settings := filepath.Join(p.folder, "Default", "Preferences")
	err := p.world.MkdirAll(filepath.Dir(settings), 0o700)
	if _, missing := p.world.Stat(settings); err == nil && missing != nil {
		err = p.world.WriteFile(settings, []byte(preferences), 0o600)
	}
	if err != nil || !p.kept() {
		return p, err
	}
	locked, err := p.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another task's browser has the profile %s open: answer that task, or end it with `reins rm`", resources.Profile)
	}
	// A killed browser leaves its own lock, which names a process that may by now be another.
	_ = p.world.Remove(filepath.Join(p.folder, "SingletonLock"))
	return p, nil
}

func (p *profile) kept() bool { return p.lock != nil }

func (p *profile) release() {
	if p.kept() {
		_ = p.lock.Unlock() // it ends with the process at the latest
	}
}

// cookieJar passes cookies on as the browser words them.
type cookieJar struct {
	Cookies []map[string]any `json:"cookies"`
}

var (
	getCookies = cdp.Command[cdp.Empty, cookieJar]{Method: storage.GetCookies.Method}
	setCookies = cdp.Command[cookieJar, cdp.Empty]{Method: storage.SetCookies.Method}
)

func (p *profile) cookiesFile() string { return filepath.Join(p.folder, "reins-cookies.json") }

// saveCookies writes a kept profile's cookies down. The browser does so itself only every
// 30 seconds, which a stop does not wait for, and forgets those that last for one session.
func (p *profile) saveCookies(ctx context.Context, browser devtools.Session) error {
	if !p.kept() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	jar, err := devtools.Call(ctx, browser, getCookies, cdp.Empty{})
	if err != nil {
		return err
	}
	// In one order, so that only a change is written.
	identity := func(cookie map[string]any) string {
		return fmt.Sprint(cookie["domain"], cookie["path"], cookie["name"])
	}
	slices.SortFunc(jar.Cookies, func(a, b map[string]any) int { return strings.Compare(identity(a), identity(b)) })
	data, err := json.Marshal(jar)
	if err != nil || bytes.Equal(data, p.saved) {
		return err
	}
	draft := p.cookiesFile() + ".new"
	if err := p.world.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	p.saved = data
	return p.world.Rename(draft, p.cookiesFile())
}

// restoreCookies makes the browser's cookies those that were last written down, so that a logout lasts too.
func (p *profile) restoreCookies(ctx context.Context, browser devtools.Session) error {
	data, err := p.world.ReadFile(p.cookiesFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var jar cookieJar
	if err == nil {
		err = json.Unmarshal(data, &jar)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read, and may be deleted: %w", p.cookiesFile(), err)
	}
	if _, err := devtools.Call(ctx, browser, storage.ClearCookies, storage.ClearCookiesParams{}); err != nil {
		return err
	}
	// One at a time, as the browser refuses a whole list for one cookie that it no longer takes.
	for _, cookie := range jar.Cookies {
		devtools.Send(browser, setCookies, cookieJar{Cookies: []map[string]any{cookie}})
	}
	_, err = devtools.Call(ctx, browser, getCookies, cdp.Empty{})
	return err
}
