//go:build platforms

// Package platforms runs one suite on every back end that can run on Linux: X11,
// Windows under Wine, sway, GNOME and KDE. Input is judged by what a window received,
// and the screen is looked at by other means than reins's. The suite also runs on the
// in-memory desktop, so that tests which rely on it can trust it to behave like the others.
package platforms

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop"
	"reins/tools/desktop/wayland/portal"
)

func TestMain(m *testing.M) {
	beWatchdogIfAsked()
	driveKDEPointerIfAsked()
	os.Exit(rig.Main(m))
}

// platform is a desktop with a daemon, a sink and a person.
type platform struct {
	*rig.Reins
	sink sink
	// look returns the screen, and chord presses a stop chord as the person, and says when it completed it.
	look  func() image.Image
	chord func() (lastKey time.Time)
	// paste returns the clipboard's text as another program reads it.
	paste func() string
	// freeze keeps the sink from handling its input, until thaw is called.
	freeze func() (thaw func())
	// noCapture says that the desktop gives no program a picture of the screen.
	noCapture bool
}

var platforms = map[string]func(testing.TB) *platform{"x11": startX11, "wine": startWine, "sway": startSway, "gnome": startGNOME, "kde": startKDE}

func startX11(t testing.TB) *platform {
	screen := rig.NewScreenOf(t, screenSize)
	screen.WithBus()
	p := &platform{Reins: screen.Serve(), look: screen.Image, chord: chordOf(screen.Person())}
	p.paste = func() string { return screen.Run("xclip", "-o", "-selection", "clipboard") }
	return p.withSink(t, screen.Env, gtkSink...)
}

func chordOf(person *rig.Person) func() time.Time {
	return func() time.Time {
		person.Down(rig.Ctrl, rig.Alt)
		defer person.Up(rig.Ctrl, rig.Alt)
		pressed := time.Now()
		person.Tap(rig.Esc)
		return pressed
	}
}

var (
	screenSize = image.Pt(1280, 800)
	gtkSink    = []string{"/usr/bin/python3", "testdata/sink.py"}
	paper      = color.RGBA{R: 0xe8, G: 0xf0, B: 0xe0, A: 0xff}
)

func (p *platform) withSink(t testing.TB, env []string, command ...string) *platform {
	process := rig.Command(t, env, command[0], command[1:]...).Begin()
	p.sink = sink{out: process.Out}
	p.freeze = func() (thaw func()) {
		process.Signal(syscall.SIGSTOP)
		return func() { process.Signal(syscall.SIGCONT) }
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the sink said: %s\nthe daemon said: %s", process.Err, p.Daemon.Err)
		}
	})
	p.Complete("wait: {for: {window: Sink}, ms: 30000}", "focus: {title: Sink}")
	return p
}

// portalRemembers says that the desktop's portal can keep the person's answer.
func portalRemembers(t testing.TB, bus *dbus.Conn) bool {
	var version uint32
	rig.Must(t, bus.Object("org.freedesktop.portal.Desktop", portal.Path).StoreProperty("org.freedesktop.portal.RemoteDesktop.version", &version))
	return version >= 2
}

// logIfFailed shows a compositor's last messages with a failed test.
func logIfFailed(t testing.TB, name string, compositor *rig.Process) {
	t.Cleanup(func() {
		if t.Failed() {
			said := compositor.Err.String()
			t.Logf("%s ended by saying: %s", name, said[max(0, len(said)-2000):])
		}
	})
}

type event struct {
	Kind, Text string
	MS         float64
	Code, X, Y int
	Ctrl       bool
}

func (e event) when() time.Time { return time.UnixMicro(int64(e.MS * 1000)) }

// sink is the window that records what it gets.
type sink struct {
	out     *rig.Output // an event to a line, as JSON
	skipped int
}

// got returns the events of some kinds since forget.
func (s *sink) got(kinds ...string) (events []event) {
	for line := range strings.Lines(s.out.String()[s.skipped:]) {
		var e event
		if json.Unmarshal([]byte(line), &e) == nil && slices.Contains(kinds, e.Kind) {
			events = append(events, e)
		}
	}
	return events
}

func (s *sink) forget() { s.skipped = strings.LastIndex(s.out.String(), "\n") + 1 }

func (s *sink) text() string {
	var text strings.Builder
	for _, e := range s.got("text") {
		text.WriteString(e.Text)
	}
	return text.String()
}

// buttons lists the presses and releases, with their places.
func (s *sink) buttons() string {
	var log []string
	for _, e := range s.got("press", "release") {
		log = append(log, fmt.Sprintf("%s %d at %d,%d", e.Kind, e.Code, e.X, e.Y))
	}
	return strings.Join(log, "; ")
}

// held lists the keys and buttons that the window has not seen released.
func (s *sink) held() string {
	down := map[string]bool{}
	for _, e := range s.got("down", "up", "press", "release") {
		name := fmt.Sprint(e.Kind == "down" || e.Kind == "up", e.Code)
		delete(down, name)
		if e.Kind == "down" || e.Kind == "press" {
			down[name] = true
		}
	}
	return fmt.Sprint(down)
}

// areaOf returns the box around all pixels of a colour.
func areaOf(screen image.Image, colour color.RGBA) (area image.Rectangle) {
	for y := range screen.Bounds().Dy() {
		for x := range screen.Bounds().Dx() {
			if color.RGBAModel.Convert(screen.At(x, y)) == colour {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }

// awaitRing returns where the ring's centre is.
func (p *platform) awaitRing(t testing.TB) image.Point {
	t.Helper()
	var ring image.Rectangle
	rig.Eventually(t, "the ring", func() bool { ring = areaOf(p.look(), desktop.RingColor); return !ring.Empty() })
	return middle(ring)
}
