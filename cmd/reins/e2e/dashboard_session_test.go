package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestOnlyTheDashboardsOriginHasItsCredential(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Complete("screenshot:").ID
	cookies := &rig.Output{}
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(cookies, r.Header.Get("Cookie"))
		_, _ = io.WriteString(w, "<h1>Another local server</h1>")
	}))
	t.Cleanup(neighbour.Close)
	page := d.Browse(id)
	other := page.NewWindow(neighbour.URL)
	other.Shows("h1", "Another local server")
	rig.Equal(t, "the cookies that another port got", cookies.String(), "")
	rig.Equal(t, "what another port's page can read", other.Eval(`document.cookie + localStorage.length`), "0")

	address := d.Info.URL + "/#" + id
	rig.Equal(t, "the address", page.Eval("location.href"), address)
	page.Reload()
	for _, signedIn := range []*rig.Browser{page, page.NewWindow(address)} {
		signedIn.Shows("#now-status", "Completed")
		signedIn.Until(`$("#picture").naturalWidth > 0 && $(".row img").naturalWidth > 0`)
		rig.Equal(t, "an address holds the session", signedIn.Eval(`performance.getEntries().some((entry) => entry.name.includes(localStorage.session))`), "false")
	}
}

func TestASessionEndsWithTheDaemonWhoseAddressStays(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	address := reins.Info.URL
	page := reins.Browse("")
	link, err := reins.Client.Link(t.Context(), "")
	rig.Must(t, err)
	rig.Equal(t, "the link's first use", reins.HTTP("GET", strings.TrimPrefix(link, address), "", "Authorization", "").Status, 200)
	page.Do(chromedp.Navigate(link))
	page.Shows("#hotkey", "No stop chord") // a used link signs nobody out

	reins.Daemon.End()
	page.Shows("#offline", "connection to reins is lost")
	rig.Equal(t, "the address after a restart", reins.Serve().Info.URL, address)
	page.Shows("#signed-out", "Run reins", "Open dashboard")
	page.Shot("signed-out")
	second := page.NewWindow(link)
	second.Shows("#signed-out", "Run reins")
	second.SignIn(reins, "")
	page.Shows("#hotkey", "No stop chord")
	rig.Equal(t, "the first page's notice", page.Text("#signed-out"), "")

	reins.Daemon.End()
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", strings.TrimPrefix(address, "http://"))
	rig.Must(t, err)
	defer taken.Close()
	rig.Equal(t, "a taken port is given up", reins.Serve().Info.URL != address, true)
}

// privateServer returns the process ID of the X server that a step's command runs on.
func privateServer(t *testing.T, step store.Step) int {
	conn, err := new(net.Dialer).DialContext(t.Context(), "unix", "/tmp/.X11-unix/X"+strings.TrimPrefix(strings.TrimSpace(step.Output), ":"))
	rig.Must(t, err)
	defer conn.Close()
	socket, err := conn.(*net.UnixConn).SyscallConn()
	rig.Must(t, err)
	var peer *syscall.Ucred
	rig.Must(t, socket.Control(func(fd uintptr) {
		peer, err = syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	}))
	rig.Must(t, err)
	return int(peer.Pid)
}

func TestStopWorksWithManyPagesOpen(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	id := reins.Submit(agent.Request{Desktop: "private", Allow: []string{"shell"}, Script: rig.Steps(t, `shell: {command: 'echo $DISPLAY'}`, longWait)})
	reins.Await(id, store.StepFinished)
	first := reins.Browse(id)
	page := first
	for range 6 {
		page = first.NewWindow(reins.Info.URL + "/#" + id)
		page.Until(`!document.hidden && $("#live").checkVisibility()`)
	}

	// A frozen desktop answers no request for its picture, and the pages must still follow the task.
	server := privateServer(t, reins.Task(id).Steps[0])
	rig.Must(t, syscall.Kill(server, syscall.SIGSTOP))
	t.Cleanup(func() { _ = syscall.Kill(server, syscall.SIGCONT) })
	page.Reload()
	page.Shows("#caption", "Wait")

	// Even requests that take every connection leave Pause and Stop their own.
	page.Eval(fmt.Sprintf(`import("/static/api.js").then(({request}) => { for (let i = 0; i < 6; i++) request("GET", "events?task=%s").catch(() => {}); })`, id))
	page.Click("#pause")
	first.Shows("#now-status", "Paused")
	page.Click("#stop")
	reins.Ended(id, userStop)
}
