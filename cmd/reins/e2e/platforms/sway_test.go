//go:build platforms

package platforms

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop/wayland"
)

// swayDesk is a headless sway, and the environment of a program on it.
type swayDesk struct {
	t     testing.TB
	env   []string
	hands *wayland.Devices
	user  *syscall.Credential // nil if sway runs as the test does
}

func newSway(t testing.TB) swayDesk { return newSwayWith(t, "xwayland disable") }

// newSwayWith takes lines for the start of the settings.
func newSwayWith(t testing.TB, lines string) swayDesk {
	dir := rig.ShortTempDir(t)
	settings := filepath.Join(dir, "config")
	rig.Must(t, os.WriteFile(settings, fmt.Appendf(nil, "%s\nswaybg_command -\ndefault_border none\nfor_window [app_id=.] floating enable\n"+
		"output * mode %dx%d\nmode resize {\nbindsym Escape mode default\n}\n", lines, screenSize.X, screenSize.Y), 0o644))
	env := append(rig.Environ(t), "XDG_RUNTIME_DIR="+dir, "XDG_SESSION_TYPE=wayland")
	sway := rig.Command(t, append(env, "WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1"), "sway", "-c", settings)
	if os.Geteuid() == 0 { // which sway refuses
		const nobody = 65534
		rig.Must(t, os.Chown(dir, nobody, nobody))
		sway.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	sway.Begin()
	var sockets []string
	rig.Eventually(t, "sway", func() bool { sockets, _ = filepath.Glob(dir + "/sway-ipc.*"); return len(sockets) > 0 })
	s := swayDesk{t: t, user: sway.SysProcAttr.Credential, env: append(env, "WAYLAND_DISPLAY=wayland-1", "SWAYSOCK="+sockets[0], "GDK_BACKEND=wayland")}
	rig.Eventually(t, "its monitor", func() bool { return strings.Contains(s.run("swaymsg", "-t", "get_outputs"), fmt.Sprint(screenSize.X)) })
	// As the person's own would, these keep the seat from being left with no keyboard and no pointer.
	conn, err := wayland.Dial(filepath.Join(dir, "wayland-1"))
	rig.Must(t, err)
	t.Cleanup(conn.Close)
	s.hands, err = conn.NewDevices()
	rig.Must(t, err)
	bus, _ := rig.StartBus(t, append(s.env, "XDG_RUNTIME_DIR="+rig.ShortTempDir(t)))
	s.env = append(s.env, "DBUS_SESSION_BUS_ADDRESS="+bus)
	return s
}

func (s swayDesk) run(program string, args ...string) string {
	s.t.Helper()
	return rig.Command(s.t, s.env, program, args...).Begin().Succeed()
}

func (s swayDesk) platform() *platform {
	p := &platform{Reins: rig.NewHome(s.t, s.env, "").Serve(), paste: func() string { return s.run("wl-paste", "-n") }}
	p.chord = func() (pressed time.Time) {
		const ctrl, alt, esc = 29, 56, 1
		for _, down := range []bool{true, false} {
			for _, code := range []uint32{ctrl, alt, esc} {
				if down {
					pressed = time.Now()
				}
				rig.Must(s.t, s.hands.Key(code, down))
			}
		}
		return pressed
	}
	p.look = func() image.Image {
		picture, _, err := image.Decode(strings.NewReader(s.run("grim", "-s", "1", "-l", "0", "-")))
		rig.Must(s.t, err)
		return picture
	}
	return p.withSink(s.t, s.env, gtkSink...)
}

func startSway(t testing.TB) *platform { return newSway(t).platform() }

func TestSway(t *testing.T) {
	t.Parallel()
	s := newSway(t)
	p := s.platform()
	checkElements(t, p)
	checkDemo(t, p)
	for _, upset := range []string{"reload", "mode resize"} {
		s.run("swaymsg", upset)
		id := p.start("key: {keys: F9}", "wait: {ms: 600000}")
		rig.Eventually(t, "the chord to work after "+upset, func() bool {
			s.run("wtype", "-M", "ctrl", "-M", "alt", "-k", "Escape")
			return !p.Task(id).Status.Live()
		})
	}
	s.run("swaymsg", "mode default")
	conform(t, p)
}

func TestSwayWithScaledAndTurnedMonitors(t *testing.T) {
	t.Parallel()
	s := newSway(t)
	s.run("swaymsg", "create_output")
	s.run("swaymsg", "output HEADLESS-1 mode 1280x1000 scale 2 position -640 100; output HEADLESS-2 mode 800x640 transform 90 position 0 0")
	p := s.platform()
	for _, monitor := range []string{"HEADLESS-1", "HEADLESS-2"} {
		s.run("swaymsg", "[app_id=sink] move to output "+monitor+"; [app_id=sink] move position 12 30; [app_id=sink] focus")
		p.sink.forget()
		checkCapture(t, p)
		checkPointer(t, p)
	}
}

// checkElements is for the platforms whose toolkits count from their window's corner.
func checkElements(t *testing.T, p *platform) {
	p.needsClicks(t)
	p.Complete("click: {element: {role: field, name: Notes}, x: 40, y: 30}")
	rig.Eventually(t, "the click", func() bool { return len(p.sink.got("release")) > 0 })
	press := p.sink.got("press")[0]
	rig.Equal(t, "the click on an element", image.Pt(press.X, press.Y), image.Pt(40, 30))
}

func TestAnotherWaylandIsRefusedAndNotTakenForX11(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	window := screen.Recorder()
	r := rig.NewHome(t, append(screen.Env, "WAYLAND_DISPLAY=wayland-9", "XDG_CURRENT_DESKTOP=Hyprland"), "")
	run := r.CLI("run", "--allow", "input", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(rig.Type("a"))))
	rig.Equal(t, "exit code", run.Code(), 1)
	rig.Contains(t, run.Err.String(), "Wayland session", "--desktop private")
	rig.Equal(t, "what X got", window.Text(), "")
}
