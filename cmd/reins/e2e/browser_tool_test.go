package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// shop is a form, with a picture from another private address.
type shop struct {
	*httptest.Server
	orders sync.Map
	spied  atomic.Int32
}

func newShop(t *testing.T) *shop {
	s := &shop{}
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { s.spied.Add(1) }))
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if r.URL.Path == "/order" {
			s.orders.Store(r.FormValue("who"), true)
			_, _ = io.WriteString(w, "<title>Thanks</title>Ordered")
			return
		}
		fmt.Fprintf(w, `<title>Shop</title><h1>Tea</h1><img src=%q><form action=/order><label>Name <input name=who value=old></label>
			<button style="position:fixed;left:0;top:200px;width:100vw;height:200px">Buy</button></form>`, other.URL)
	}))
	t.Cleanup(other.Close)
	t.Cleanup(s.Close)
	return s
}

func (s *shop) start(t *testing.T, d desk, steps ...string) string {
	return d.task(t, allowed("", "net", "input", "net:"+s.Listener.Addr().String()), append([]string{fmt.Sprintf("browser: {action: navigate, url: %q}", s.URL)}, steps...)...)
}

func TestTheBrowserTool(t *testing.T) {
	t.Parallel()
	d, s := newDesk(t), newShop(t)
	id := s.start(t, d, `browser: {action: fill, ref: 1, text: "Zoë 日本"}`, "browser: {action: screenshot}", "browser: {action: click, ref: 2}",
		fmt.Sprintf("browser: {action: new_tab, url: %q}", s.URL), "browser: {action: tabs}", "browser: {action: close_tab}", "browser: {action: click, ref: 9}")
	rig.Eventually(t, "the page", func() bool { return len(d.Events(id, store.StepFinished)) > 0 })
	steps := d.Ended(id, "failed/error").Steps
	if len(steps) != 8 {
		t.Fatal(lastStep(d.Task(id)).Error)
	}
	rig.Contains(t, steps[0].Output, "Tea", "Name", "Buy", "a private address")
	_, ordered := s.orders.Load("Zoë 日本")
	rig.Equal(t, "ordered", ordered, true)
	rig.Equal(t, "has a screenshot", steps[2].Screenshot != nil, true)
	rig.Contains(t, steps[3].Output, "Ordered")
	rig.Contains(t, steps[5].Output, `1. "Thanks"`, `2. "Shop"`)
	rig.Contains(t, steps[7].Error, "9")
	rig.Equal(t, "requests to the other address", s.spied.Load(), 0)
	rig.Eventually(t, "the browser's end", func() bool { return d.toolProcesses() == 0 })
}

func TestAStopCatchesTheBrowsersClickBehindItsRing(t *testing.T) {
	t.Parallel()
	d, s := unservedDesk(t, "ring_delay: 20s"), newShop(t)
	d.Serve()
	id := s.start(t, d, "browser: {action: click, ref: 2}")
	rig.Eventually(t, "the page", func() bool { return len(d.Events(id, store.StepFinished)) > 0 })
	rig.Eventually(t, "the ring", func() bool { return d.screen.HasRing(d.screen.Pointer()) })
	d.screen.Shot("browser-ring")
	d.person.Chord()
	step := lastStep(d.Ended(id, userStop))
	rig.Equal(t, "the click", step.Status, store.StepCancelled)
	_, ordered := s.orders.Load("old")
	rig.Equal(t, "ordered", ordered, false)
}

func TestTheBrowserDoesNotOutliveACrash(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := newShop(t).start(t, d, longWait)
	d.Await(id, store.StepFinished)
	rig.Equal(t, "it runs", d.browserProcesses() > 0, true)
	d.Daemon.Signal(syscall.SIGKILL)
	rig.Eventually(t, "its end", func() bool { return d.browserProcesses() == 0 })
}
