package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	cdptarget "github.com/chromedp/cdproto/target"

	"reins/control/proc"
	"reins/tools/browser/devtools"
)

func TestTheBrowserAsksForNothingButThePage(t *testing.T) {
	var hosts sync.Map
	loaded := make(chan struct{})
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, known := hosts.Swap(r.URL.Hostname(), true); !known && r.URL.Hostname() == "page.test" {
			close(loaded)
		}
		_, _ = io.WriteString(w, "<html><form><input name=email><input name=name><input name=address><input type=password></form>")
	}))
	defer gateway.Close()
	path, err := Find()
	if err != nil && testing.Short() {
		t.Skip("`make test` installs a browser:", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	profile, err := os.MkdirTemp("", "reins")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(profile)
	environ := []string{"HOME=" + profile, "DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:", "PATH=" + os.Getenv("PATH")}
	process, err := start(proc.Host, path, append(flags(profile, gateway.Listener.Addr().String()), "--ozone-platform=headless"), environ)
	if err != nil {
		t.Fatal(err)
	}
	defer process.Kill()
	conn := devtools.NewConn(process)
	go conn.Serve(func(devtools.Event) {})
	if _, err := devtools.Call(t.Context(), devtools.Session{Conn: conn}, cdptarget.CreateTarget, cdptarget.CreateTargetParams{URL: "http://page.test/"}); err != nil {
		t.Fatal(err)
	}
	select {
	case <-loaded:
	case <-time.After(2 * time.Minute):
		t.Fatal("the page was not asked for")
	}
	time.Sleep(5 * time.Second) // its services start a little later
	hosts.Delete("page.test")
	hosts.Delete(nowhere)
	for host := range hosts.Range {
		t.Errorf("it asked for %s", host)
	}
}
