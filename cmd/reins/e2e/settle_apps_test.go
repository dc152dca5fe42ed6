package e2e

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

var (
	pureRed   = color.RGBA{R: 0xff, A: 0xff}
	pureGreen = color.RGBA{G: 0xff, A: 0xff}
	pureBlue  = color.RGBA{B: 0xff, A: 0xff}
)

// newAppDesk is an empty screen with a session bus, and a daemon.
func newAppDesk(t *testing.T) desk {
	screen := rig.NewScreen(t)
	screen.WithBus()
	return desk{screen: screen, Reins: screen.Serve()}
}

// runPrivately runs steps on a private desktop, where what they launch ends with them.
func runPrivately(t *testing.T, steps ...string) (desk, store.TaskDetail) {
	d := desk{Reins: rig.NewHome(t, rig.Environ(t), "").Serve()}
	id := d.Submit(agent.Request{Script: rig.Steps(t, steps...), Allow: []string{"input", "launch"}, Desktop: "private"})
	// On busy cores a program's start alone can take longer than the rig's patience.
	for began := time.Now(); len(d.Events(id, store.RunFinished)) == 0 && time.Since(began) < 5*rig.Patience; {
		time.Sleep(50 * time.Millisecond)
	}
	return d, d.Ended(id, "completed")
}

func logSteps(t *testing.T, task store.TaskDetail) {
	for i, step := range task.Steps {
		since := step.StartedAt
		if i > 0 {
			since = task.Steps[i-1].FinishedAt
		}
		t.Logf("%6d ms  %.40s  %.200s", step.FinishedAt.Sub(since).Milliseconds(), step.Summary, step.Output)
	}
}

func colourAt(picture image.Image, x, y int) color.RGBA {
	const slack = 0x20 // a JPEG's colours are not exact
	c := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
	for _, channel := range []*uint8{&c.R, &c.G, &c.B} {
		if *channel < slack {
			*channel = 0
		} else if *channel > 0xff-slack {
			*channel = 0xff
		}
	}
	return c
}

func TestStepsWithNoWaitsGoToTheDialogThatTheLastOneOpened(t *testing.T) {
	d, folder := newAppDesk(t), t.TempDir()
	d.screen.Start("thunar", folder)
	d.screen.AwaitWindow(filepath.Base(folder))
	names := []string{"alpha", "beta", "gamma", "delta"}
	steps := []string{fmt.Sprintf("focus: {title: %q}", filepath.Base(folder))}
	for _, name := range names {
		steps = append(steps, "key: {keys: ctrl+shift+n}", rig.Type(name), "key: {keys: enter}")
	}
	task := d.Complete(append(steps, "windows")...)
	logSteps(t, task)
	rig.Equal(t, "the windows that are left", strings.Count(lastStep(task).Output, "\n")+1, 1)
	for _, name := range names {
		_, err := os.Stat(filepath.Join(folder, name))
		rig.Must(t, err)
	}
}

func TestEnterRightAfterATypedPathSaves(t *testing.T) {
	d, folder := newAppDesk(t), t.TempDir()
	d.screen.Start("mousepad", "--disable-server")
	d.screen.AwaitWindow("Mousepad")
	first, second := filepath.Join(folder, "first.txt"), filepath.Join(t.TempDir(), "second.txt")
	task := d.Complete("focus: {title: Mousepad}", rig.Type("kept"),
		"key: {keys: ctrl+shift+s}", rig.Type(first), "key: {keys: enter}",
		"key: {keys: ctrl+shift+s}", "key: {keys: ctrl+a}", rig.Type(second+"\n"), "screenshot")
	logSteps(t, task)
	d.screen.Shot("save-as")
	rig.Equal(t, "the file of two steps", rig.ReadFile(first), "kept")
	rig.Equal(t, "the file of one step", rig.ReadFile(second), "kept")
}

// slowSite is a red form. Its server takes a second, and answers Submit with a green page and the script's request with blue.
func slowSite(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, `<title>Slow</title><body style="background:#f00"><form method=post><input name=a autofocus><button>Submit</button></form>`)
			return
		}
		time.Sleep(time.Second)
		_, _ = io.WriteString(w, `<title>Sent</title><body style="background:#0f0"
			onclick="fetch('/', {method: 'POST'}).then(() => document.body.style.background = '#00f')"><div style="height:90vh"></div>`)
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func TestAPictureShowsTheLaunchedPageAndTheServersAnswer(t *testing.T) {
	d, task := runPrivately(t, rig.Launch(rig.BrowserCommand(t, "firefox", slowSite(t))...), "screenshot",
		rig.Type("Ada"), "key: {keys: enter}", "screenshot", "click: {x: 400, y: 400}", "screenshot")
	logSteps(t, task)
	for step, want := range map[int]color.RGBA{1: pureRed, 4: pureGreen, 6: pureBlue} {
		rig.Equal(t, fmt.Sprint("the page in step ", step+1), colourAt(d.picture(t, task.Steps[step]), 400, 400), want)
	}
}

func TestLibreOfficeNeedsNoWaits(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "letter.txt")
	_, task := runPrivately(t, rig.Launch(rig.OfficeCommand(t, "lowriter")...), "windows", rig.Type("Dear Ada"),
		"key: {keys: ctrl+h}", "windows", "key: {keys: esc}", rig.Type(", hello"),
		"key: {keys: ctrl+s}", "key: {keys: ctrl+a}", rig.Type(saved), "key: {keys: enter}", "windows", "key: {keys: enter}", "screenshot")
	logSteps(t, task)
	rig.Contains(t, task.Steps[1].Output, "Untitled")
	rig.Contains(t, task.Steps[4].Output, "Find and Replace")
	rig.Contains(t, rig.ReadFile(saved), "Dear Ada, hello")
}

func TestTwoClickStepsAreNoDoubleClick(t *testing.T) {
	d, counts := newAppDesk(t), new(rig.Output)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(counts, r.Body)
		_, _ = io.WriteString(w, `<title>Counter</title><body style="height:90vh" onclick="fetch('/', {method: 'POST', body: event.detail})">`)
	}))
	t.Cleanup(site.Close)
	command := rig.BrowserCommand(t, "chromium", site.URL)
	d.screen.Start(command[0], command[1:]...)
	d.screen.AwaitWindow("Counter")
	const click = "click: {window: Counter, x: 200, y: 200"
	logSteps(t, d.Complete(click+"}", "click: {here: true}", "click: {here: true}", "click: {here: true, count: 2}"))
	rig.Eventually(t, "five clicks", func() bool { return len(counts.String()) == 5 })
	rig.Equal(t, "the page's double clicks", strings.Count(counts.String(), "2"), 1)
	rig.Equal(t, "its single clicks", strings.Count(counts.String(), "1"), 4)
}

func TestACompositorHasNoRingToFadeOut(t *testing.T) {
	d := newDesk(t)
	d.screen.Start("picom", "--config", os.DevNull, "--backend", "xrender", "--fading", "--shadow")
	rig.Eventually(t, "picom", d.screen.HasCompositor)
	task := d.Complete(clickSpot, "screenshot", clickSpot, "screenshot")
	logSteps(t, task)
	rig.Contains(t, lastStep(task).Output, "unchanged")
	d.Script(clickSpot)
	d.awaitRing(t, spot)
}

func TestAPictureShowsWhatATimerDrawsAfterAClick(t *testing.T) {
	d := newAppDesk(t)
	// The first click sets a timer of the toolkit's, and the second has another thread sleep.
	d.screen.Start("/usr/bin/python3", "-c", `
import gi, threading
gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, GLib, Gtk
window = Gtk.Window(title="Late")
paint = lambda *colour: window.override_background_color(0, Gdk.RGBA(*colour))
answers = [lambda: GLib.timeout_add(220, paint, 0, 1, 0), threading.Timer(0.22, GLib.idle_add, [paint, 0, 0, 1]).start]
window.connect("button-press-event", lambda *_: answers.pop(0)())
paint(1, 0, 0)
window.maximize()
window.show()
Gtk.main()`)
	d.screen.AwaitWindow("Late")
	task := d.Complete("focus: {title: Late}", "screenshot", clickSpot, "screenshot", "click: {x: 400, y: 300}", "screenshot")
	for step, want := range map[int]color.RGBA{3: pureGreen, 5: pureBlue} {
		rig.Equal(t, fmt.Sprint("the window in step ", step+1), colourAt(d.picture(t, task.Steps[step]), 500, 500), want)
	}
}
