package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func TestTheBrowserAsksForNothingButThePage(t *testing.T) {
	var hosts sync.Map
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hosts.Store(r.URL.Hostname(), true)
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
	options := append(flags(path, profile, gateway.Listener.Addr().String(), environ), chromedp.Flag("ozone-platform", "headless"))
	allocator, release := chromedp.NewExecAllocator(t.Context(), options...)
	defer release()
	tab, _ := chromedp.NewContext(allocator)
	if err := chromedp.Do(tab); err != nil {
		t.Fatal(err)
	}
	if _, err := chromedp.Call(tab, page.Navigate, page.NavigateParams{URL: "http://page.test/"}); err != nil {
		t.Fatal(err)
	}
	time.Sleep(5 * time.Second) // its services start a little later
	if _, loaded := hosts.LoadAndDelete("page.test"); !loaded {
		t.Error("the page was not asked for")
	}
	hosts.Delete(nowhere)
	for host := range hosts.Range {
		t.Errorf("it asked for %s", host)
	}
}
