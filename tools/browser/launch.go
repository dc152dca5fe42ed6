package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reins/control/proc"
	"reins/tools"
	"reins/tools/browser/devtools"
	"reins/tools/egress"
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

// launch starts a browser, and returns once its first tab is there. The caller must call its close.
func launch(ctx context.Context, env *tools.Env) (_ *chrome, err error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	var cleanups []func()
	c := &chrome{}
	c.close = sync.OnceFunc(func() {
		for _, cleanup := range slices.Backward(cleanups) {
			cleanup()
		}
	})
	defer func() {
		if err != nil {
			go c.close() // a stop does not wait for it
		}
	}()
	world := env.Resources.World()
	if c.temp, err = proc.MkdirTemp(world, "", "reins-browser-"); err != nil {
		return nil, err
	}
	cleanups = append(cleanups, func() { _ = world.RemoveAll(c.temp) }) // the OS clears what is left
	if c.profile, err = openProfile(env.Resources, c.temp); err != nil {
		return nil, err
	}
	cleanups = append(cleanups, c.profile.release)
	tree, err := env.Resources.Watchdog.NewTreeIn(world, c.temp)
	if err != nil {
		return nil, err
	}
	cleanups = append(cleanups, tree.End)
	c.access = &access{world: world, has: env.Has, notices: &c.notices}
	if sandbox := env.Resources.Sandbox(); sandbox != nil {
		c.access.connecting = sandbox.Connecting
	}
	gateway, err := egress.StartProxy(egress.ProxyOptions{World: world, Dial: c.access.dial})
	if err != nil {
		return nil, err
	}
	cleanups = append(cleanups, gateway.Close)
	// Its temporary files go where ours do, as a killed browser removes none.
	c.process, err = start(world, path, flags(c.profile.folder, gateway.URL), append(slices.Clone(env.Environ), tree.Mark(), "TMPDIR="+c.temp))
	if err != nil {
		return nil, err
	}
	cleanups = append(cleanups, c.process.Kill)
	if err := c.connect(ctx, world); err != nil {
		return nil, fmt.Errorf("the browser did not start: %w", err)
	}
	return c, nil
}

func start(world proc.World, path string, args, environ []string) (*proc.Piped, error) {
	child := proc.Child{Program: path, Args: append(args, "about:blank"), Env: environ, World: world}
	return child.StartPiped(func(in, out uintptr) string { return fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in, out) })
}

// connect has the browser report its tabs, downloads and PDFs.
func (c *chrome) connect(ctx context.Context, world proc.Files) error {
	conn := devtools.NewConn(c.process)
	c.session = devtools.Session{Conn: conn}
	c.tabs = &tabSet{browser: c.session, notices: &c.notices}
	c.downloads = &downloads{world: world, browser: c.session, folder: filepath.Join(c.temp, "downloads"), notices: &c.notices}
	c.pdfs = &pdfs{browser: c.session, downloads: c.downloads}
	go conn.Serve(func(event devtools.Event) {
		c.tabs.handle(event)
		c.downloads.handle(event)
		c.pdfs.handle(event)
	})
	c.downloads.watch()
	c.pdfs.watch()
	if err := c.profile.restoreCookies(ctx, c.session); err != nil {
		return err
	}
	return c.tabs.watch(ctx)
}

func flags(profile, proxy string) []string {
	args := strings.Fields(`
		--remote-debugging-pipe --ozone-platform=x11 --start-maximized --no-first-run --no-default-browser-check --hide-crash-restore-bubble
		--password-store=basic --use-mock-keychain --disable-extensions
		--disable-backgrounding-occluded-windows --disable-renderer-backgrounding --disable-background-timer-throttling --disable-back-forward-cache
		--proxy-bypass-list=<-loopback> --force-webrtc-ip-handling-policy=disable_non_proxied_udp --disable-quic
		--disable-background-networking --disable-component-update --disable-sync`)
	args = append(args, "--user-data-dir="+profile, "--proxy-server="+proxy,
		// Left alone, it reports forms and pages to Google.
		"--disable-features=Translate,AutofillServerCommunication,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,"+
			"AimEnabled,AimServerEligibilityEnabled,AimServerRequestOnStartupEnabled,"+
			// These make a new frame for each page, and keep parts of the tool bar as pages that follow each navigation.
			"RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
		"--component-updater=url-source=http://"+nowhere)
	for _, service := range []string{"gaia-url", "gcm-checkin-url", "google-base-url"} {
		args = append(args, "--"+service+"=http://"+nowhere)
	}
	if os.Geteuid() == 0 { // it will not start otherwise
		args = append(args, "--no-sandbox", "--test-type")
	}
	return args
}
