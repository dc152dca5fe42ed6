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

	"github.com/godbus/dbus/v5"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop"
)

// fingers is the time between the keys of a chord.
const fingers = 30 * time.Millisecond

// gnomeDesk is a headless GNOME, with a person who works it through Mutter's own interface.
type gnomeDesk struct {
	t     testing.TB
	env   []string
	bus   *dbus.Conn
	shell *rig.Process
	hands dbus.BusObject
}

func newGNOME(t testing.TB) *gnomeDesk {
	g := &gnomeDesk{t: t, env: append(rig.Environ(t), "XDG_RUNTIME_DIR="+rig.ShortTempDir(t), "XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP=GNOME",
		"WAYLAND_DISPLAY=wayland-0", "GSETTINGS_BACKEND=keyfile", "GSK_RENDERER=cairo", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0")}
	// Buses that start only what the tests need: GNOME would otherwise start its calendar, its accounts and more.
	system, _ := rig.StartBusOf(t, g.env)
	g.env = append(g.env, "DBUS_SYSTEM_BUS_ADDRESS="+system)
	session, bus := rig.StartBusOf(t, g.env, "org.a11y.Bus", "org.freedesktop.portal.Desktop", "org.freedesktop.impl.portal.desktop.gnome", "org.freedesktop.impl.portal.PermissionStore")
	g.env, g.bus = append(g.env, "DBUS_SESSION_BUS_ADDRESS="+session), bus
	g.set("org.gnome.desktop.interface", "enable-animations", "false")
	g.set("org.gnome.desktop.background", "picture-uri", "''")
	g.set("org.gnome.shell", "welcome-dialog-last-shown-version", "'999'")
	g.set("org.gnome.desktop.input-sources", "sources", "[('xkb', 'fr')]")
	rig.Command(t, g.env, "pipewire").Begin()
	return g
}

func (g *gnomeDesk) run(program string, args ...string) string {
	g.t.Helper()
	return rig.Command(g.t, g.env, program, args...).Begin().Succeed()
}

func (g *gnomeDesk) set(schema, key, value string) { g.run("gsettings", "set", schema, key, value) }

// logOut ends the shell, and the portal, which does not outlive a real session either.
func (g *gnomeDesk) logOut() {
	g.shell.End()
	var pid uint32
	if g.bus.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, "org.freedesktop.portal.Desktop").Store(&pid) == nil {
		rig.Must(g.t, syscall.Kill(int(pid), syscall.SIGKILL))
	}
}

// logIn starts the shell, in place of the one before.
func (g *gnomeDesk) logIn() {
	if g.shell != nil {
		g.logOut()
	}
	g.shell = rig.Command(g.t, g.env, "gnome-shell", "--headless", "--wayland", "--no-x11", "--unsafe-mode", "--wayland-display=wayland-0",
		fmt.Sprintf("--virtual-monitor=%dx%d", screenSize.X, screenSize.Y)).Begin()
	logIfFailed(g.t, "the shell", g.shell)
	rig.Eventually(g.t, "the shell", func() bool { return g.eval("Main.layoutManager._startingUp") == "false" })
	var session dbus.ObjectPath
	rig.Must(g.t, g.bus.Object("org.gnome.Mutter.RemoteDesktop", "/org/gnome/Mutter/RemoteDesktop").Call("org.gnome.Mutter.RemoteDesktop.CreateSession", 0).Store(&session))
	g.hands = g.bus.Object("org.gnome.Mutter.RemoteDesktop", session)
	g.do("Start")
	g.tap(desktop.Shift) // a seat has a keyboard and a pointer only once each has been used
	g.do("NotifyPointerMotionRelative", 300.0, 300.0)
	g.eval("Main.overview.hide()")
}

func (g *gnomeDesk) eval(script string) (result string) {
	var worked bool
	_ = g.bus.Object("org.gnome.Shell", "/org/gnome/Shell").Call("org.gnome.Shell.Eval", 0, script).Store(&worked, &result) // then it is ""
	return result
}

func (g *gnomeDesk) do(method string, args ...any) {
	rig.Must(g.t, g.hands.Call("org.gnome.Mutter.RemoteDesktop.Session."+method, 0, args...).Err)
}

// tap presses keys in order, and then lets them go.
func (g *gnomeDesk) tap(keys ...desktop.Key) (lastPress time.Time) {
	for _, down := range []bool{true, false} {
		for _, key := range keys {
			if down {
				lastPress = time.Now()
			}
			g.do("NotifyKeyboardKeysym", uint32(key), down)
			time.Sleep(fingers)
		}
	}
	return lastPress
}

func (g *gnomeDesk) look() image.Image {
	var worked bool
	path := filepath.Join(g.t.TempDir(), "screen.png")
	rig.Must(g.t, g.bus.Object("org.gnome.Shell", "/org/gnome/Shell/Screenshot").Call("org.gnome.Shell.Screenshot.Screenshot", 0, false, false, path).Store(&worked, &path))
	if dir := os.Getenv("REINS_SHOTS"); dir != "" {
		rig.Must(g.t, os.WriteFile(filepath.Join(dir, "gnome.png"), []byte(rig.ReadFile(path)), 0o644))
	}
	picture, _, err := image.Decode(strings.NewReader(rig.ReadFile(path)))
	rig.Must(g.t, err)
	return picture
}

// answer works the portal's dialog: its switch and Share, or Cancel.
func (g *gnomeDesk) answer(allow bool) {
	rig.Eventually(g.t, "the portal's dialog", func() bool {
		return strings.EqualFold(g.eval("global.display.focus_window?.title"), `"Remote desktop"`)
	})
	time.Sleep(time.Second) // for it to draw, and to take keys
	g.look()
	if !allow {
		g.tap(desktop.Escape)
		return
	}
	if portalRemembers(g.t, g.bus) {
		g.tap(desktop.Alt, 'i') // this dialog's switch does not start with the focus
	} else {
		g.tap(' ')
	}
	g.tap(desktop.Alt, 's')
}

// install does as a new user is told to.
func (g *gnomeDesk) install() *rig.Reins {
	g.logIn()
	r := rig.NewHome(g.t, g.env, "")
	refused := r.CLI("run", "--allow", "input", "--script", rig.WriteFile(g.t, "s.yaml", rig.ScriptText(rig.Type("a"))))
	rig.Equal(g.t, "exit code with no extension", refused.Code(), 1)
	rig.Contains(g.t, refused.Err.String(), "reins doctor --fix", "--desktop private")
	rig.Contains(g.t, r.CLI("doctor", "--fix").Succeed(), "installed: log out and in")
	r.CLI("quit").Succeed()
	g.logIn()
	rig.Contains(g.t, r.Serve().CLI("doctor").Succeed(), "warn  Ctrl+Alt+Esc: GNOME has bound it", "ok    Ctrl+Alt+Shift+Backspace: armed")
	rig.Contains(g.t, r.CLI("doctor", "--fix").Succeed(), "ok    Ctrl+Alt+Esc: armed")
	return r
}

func (g *gnomeDesk) platform(r *rig.Reins) *platform {
	id := r.Script("key: {keys: shift}")
	g.answer(true)
	r.Ended(id, "completed")
	p := &platform{Reins: r, look: g.look, chord: func() time.Time { return g.tap(desktop.Ctrl, desktop.Alt, desktop.Escape) }}
	p.paste = func() string {
		g.eval("imports.gi.St.Clipboard.get_default().get_text(1, (_, text) => (globalThis.pasted = text))")
		return strings.Trim(g.eval("globalThis.pasted"), `"`)
	}
	return p.withSink(g.t, g.env, gtkSink...)
}

func startGNOME(t testing.TB) *platform {
	g := newGNOME(t)
	return g.platform(g.install())
}
