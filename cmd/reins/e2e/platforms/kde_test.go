//go:build platforms

package platforms

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/tools/desktop"
	"reins/tools/desktop/atspi"
	"reins/tools/desktop/wayland/kde"
	"reins/tools/desktop/wayland/portal"
)

// The person's keys. Their options swap Ctrl and CapsLock.
const kdeEsc, kdeQ, kdeCapsLock, kdeAlt, kdeCtrl = 1, 16, 29, 56, 58

const kdeLayouts = "[Layout]\nLayoutList=fr,ru\nOptions=ctrl:swapcaps,keypad:hex\nResetOldOptions=true\n"

// kdeDesk is a headless KWin, with a person who works it through KDE's part of the portal.
type kdeDesk struct {
	t    testing.TB
	home string
	env  []string
	bus  *dbus.Conn
	kwin *rig.Process
	// window is the X screen that KWin draws on, if it has no OpenGL and so takes no pictures. Otherwise it is nil.
	window *rig.Screen
}

func newKDE(t testing.TB, options ...string) *kdeDesk {
	k := &kdeDesk{t: t, home: rig.ShortTempDir(t)}
	k.env = append(rig.Environ(t), "HOME="+k.home, "XDG_CONFIG_DIRS="+k.home+"/.config/kdedefaults:/etc/xdg", "XDG_RUNTIME_DIR="+rig.ShortTempDir(t),
		"XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP=KDE", "WAYLAND_DISPLAY=wayland-0", "GDK_BACKEND=wayland", "QT_QPA_PLATFORM=wayland", "QT_QUICK_BACKEND=software", "GIO_USE_VFS=local")
	address, bus := rig.StartBusOf(t, k.env, "org.a11y.Bus", "org.freedesktop.portal.Desktop", "org.freedesktop.impl.portal.desktop.kde", "org.freedesktop.impl.portal.PermissionStore")
	k.env, k.bus = append(k.env, "DBUS_SESSION_BUS_ADDRESS="+address), bus
	self, err := os.Executable()
	rig.Must(t, err)
	k.write(".local/share/applications/person.desktop", "[Desktop Entry]\nType=Application\nName=Person\nExec="+self+"\n"+kde.Permissions)
	k.write(".config/kxkbrc", kdeLayouts)
	k.write(".config/kglobalshortcutsrc", "[kwin]\nKill Window=Ctrl+Alt+Esc,Ctrl+Alt+Esc,Kill Window\n")
	// A copy has no file capabilities, with which a container may refuse to start it.
	installed, err := exec.LookPath("kwin_wayland")
	rig.Must(t, err)
	// Written from here, it could be open in a child that another test is starting, and so be busy.
	rig.Command(t, k.env, "cp", installed, k.home).Begin().Succeed()
	env, output := k.env, "--virtual"
	if !k.hasOpenGL() {
		// KWin 6 has OpenGL only with a graphics device. In a window, what it draws can still be seen.
		k.window = rig.NewBareScreen(t, screenSize)
		env, output = append(slices.Clone(env), "XAUTHORITY="+k.window.Address.Authority, "KWIN_FORCE_SW_CURSOR=1"), "--x11-display="+k.window.Address.Display
	}
	k.kwin = k.startKWin(bus, env, append([]string{output}, options...)...)
	logIfFailed(t, "KWin", k.kwin)
	// The person cannot answer a dialog before they have hands. An older portal lets in any program that has
	// no name, and a newer one those that its setting for unattended sessions lists.
	name := ""
	if portalRemembers(t, bus) {
		const permissions = "org.freedesktop.impl.portal.PermissionStore"
		name = "person"
		rig.Must(t, bus.Object(permissions, "/org/freedesktop/impl/portal/PermissionStore").
			Call(permissions+".SetPermission", 0, "kde-authorized", true, "remote-desktop", name, []string{"yes"}).Err)
	}
	k.do("CreateSession", request, hands, name, noOptions)
	k.do("SelectDevices", request, hands, name, map[string]dbus.Variant{"types": dbus.MakeVariant(uint32(3))})
	// The portal refuses until it has heard of the monitors.
	rig.Eventually(t, "the person's session", func() bool { return k.do("Start", request, hands, name, "", noOptions)[0] == uint32(0) })
	return k
}

func (k *kdeDesk) startKWin(bus *dbus.Conn, env []string, options ...string) *rig.Process {
	kwin := rig.Command(k.t, append(slices.Clone(env), "KWIN_EFFECTS_FORCE_ANIMATIONS=1"), k.home+"/kwin_wayland",
		slices.Concat([]string{"--no-lockscreen", "--socket=wayland-0", fmt.Sprint("--width=", screenSize.X), fmt.Sprint("--height=", screenSize.Y)}, options)...).Begin()
	rig.AwaitName(k.t, bus, "org.kde.KWin.ScreenShot2")
	rig.AwaitName(k.t, bus, "org.kde.KWin")
	return kwin
}

// hasOpenGL asks a KWin in a session of its own, so that no portal is left attached to it.
func (k *kdeDesk) hasOpenGL() bool {
	env := append(rig.Environ(k.t), "XDG_RUNTIME_DIR="+rig.ShortTempDir(k.t))
	address, bus := rig.StartBusOf(k.t, env)
	defer k.startKWin(bus, append(env, "DBUS_SESSION_BUS_ADDRESS="+address), "--virtual").End()
	var kind string
	rig.Must(k.t, bus.Object("org.kde.KWin", "/Compositor").StoreProperty("org.kde.kwin.Compositing.compositingType", &kind))
	return strings.HasPrefix(kind, "gl")
}

const request, hands dbus.ObjectPath = portal.Path + "/request/person/1", portal.Path + "/session/person/1"

var noOptions = map[string]dbus.Variant{}

func (k *kdeDesk) write(name, content string) {
	path := filepath.Join(k.home, name)
	rig.Must(k.t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Must(k.t, os.WriteFile(path, []byte(content), 0o700))
}

func (k *kdeDesk) do(method string, args ...any) (answer []any) {
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	call := k.bus.Object("org.freedesktop.impl.portal.desktop.kde", portal.Path).CallWithContext(ctx, "org.freedesktop.impl.portal.RemoteDesktop."+method, 0, args...)
	rig.Must(k.t, call.Err)
	return call.Body
}

func (k *kdeDesk) press(state uint32, codes ...int32) (last time.Time) {
	for _, code := range codes {
		last = time.Now()
		k.do("NotifyKeyboardKeycode", hands, noOptions, code, state)
		time.Sleep(fingers)
	}
	return last
}

func (k *kdeDesk) tap(codes ...int32) (lastPress time.Time) {
	defer k.press(0, codes...)
	return k.press(1, codes...)
}

func (k *kdeDesk) look() (picture image.Image) {
	if k.window != nil {
		picture = k.window.Image()
	} else {
		picture = k.askForPicture()
	}
	if dir := os.Getenv("REINS_SHOTS"); dir != "" {
		file, err := os.Create(filepath.Join(dir, "kde.png"))
		rig.Must(k.t, err)
		defer file.Close()
		rig.Must(k.t, png.Encode(file, picture))
	}
	return picture
}

func (k *kdeDesk) askForPicture() image.Image {
	in, out, err := os.Pipe()
	rig.Must(k.t, err)
	defer in.Close()
	var told map[string]dbus.Variant
	rig.Must(k.t, k.bus.Object("org.kde.KWin", "/org/kde/KWin/ScreenShot2").Call("org.kde.KWin.ScreenShot2.CaptureWorkspace", 0, noOptions, dbus.UnixFD(out.Fd())).Store(&told))
	rig.Must(k.t, out.Close())
	picture := image.NewRGBA(image.Rect(0, 0, int(told["width"].Value().(uint32)), int(told["height"].Value().(uint32))))
	_, err = io.ReadFull(in, picture.Pix)
	rig.Must(k.t, err)
	desktop.FrameOf(picture) // which swaps red and blue
	return picture
}

// approve clicks the button of the portal's dialog, which is the only window and has no key for that.
func (k *kdeDesk) approve() {
	const leftButton = int32(0x110)
	var dialog image.Rectangle
	shown := func() bool {
		dialog = areaOf(k.look(), color.RGBA{R: 0xef, G: 0xef, B: 0xef, A: 0xff})
		return dialog.Dy() > 150 // while it fades in, only some of its text has that colour
	}
	rig.Eventually(k.t, "the portal's dialog", shown)
	rig.Eventually(k.t, "the dialog to close", func() bool {
		button := dialog.Max.Sub(image.Pt(142, 33))
		// The person knows where the pointer is only in a corner.
		k.do("NotifyPointerMotion", hands, noOptions, 1e4, 1e4)
		k.do("NotifyPointerMotion", hands, noOptions, float64(button.X-screenSize.X), float64(button.Y-screenSize.Y))
		k.do("NotifyPointerButton", hands, noOptions, leftButton, uint32(1))
		k.do("NotifyPointerButton", hands, noOptions, leftButton, uint32(0))
		time.Sleep(fingers)
		return !shown()
	})
}

// platform does as a new user is told to.
func (k *kdeDesk) platform() *platform {
	r := rig.NewHome(k.t, k.env, "").Serve()
	refused := r.CLI("run", "--allow", "input", "--script", rig.WriteFile(k.t, "s.yaml", rig.ScriptText(rig.Type("a"))))
	rig.Equal(k.t, "exit code with no desktop entry", refused.Code(), 1)
	rig.Contains(k.t, refused.Err.String(), "reins doctor --fix", "--desktop private")
	rig.Contains(k.t, r.CLI("doctor", "--fix").Succeed(), "KDE on Wayland", "ok    Ctrl+Alt+Esc: armed, and no longer KDE's Kill Window", "ok    Ctrl+Alt+Shift+Backspace: armed")
	id := r.Script("key: {keys: shift}")
	if portalRemembers(k.t, k.bus) { // an older portal does not ask
		k.approve()
	}
	r.Ended(id, "completed")
	p := &platform{Reins: r, look: k.look, noCapture: k.window != nil, chord: func() time.Time { return k.tap(kdeCtrl, kdeAlt, kdeEsc) }}
	p.paste = func() string { return rig.Command(k.t, k.env, "wl-paste", "-n").Begin().Succeed() }
	return p.withSink(k.t, k.env, gtkSink...)
}

func startKDE(t testing.TB) *platform { return newKDE(t).platform() }

// personTypes presses the key that is a in French and й in Russian.
func (k *kdeDesk) personTypes(t *testing.T, p *platform, want string) {
	t.Helper()
	k.tap(kdeQ)
	rig.Eventually(t, "the person's key", func() bool { return len(p.sink.got("text")) >= len([]rune(want)) })
	rig.Equal(t, "text, and then the person's key", p.sink.text(), want)
	p.sink.forget()
}

func (k *kdeDesk) switchTo(layout uint32) {
	rig.Must(k.t, k.bus.Object("org.kde.keyboard", "/Layouts").Call("org.kde.KeyboardLayouts.setLayout", 0, layout).Err)
}

func (k *kdeDesk) layoutIsLent() bool {
	_, absent := os.Lstat(k.home + "/.config/kdedefaults/kxkbrc")
	return absent == nil
}

func TestKDE(t *testing.T) {
	t.Parallel()
	k := newKDE(t)
	p := k.platform()
	rig.Contains(t, fmt.Sprint(k.bus.Object("org.reins.Desktop", "/").Call("org.reins.Desktop.Next", 0, "{}").Err), "for KWin alone")
	rig.Contains(t, rig.NewHome(t, k.env, "").Serve().CLI("doctor").Succeed(), "another reins already works this desktop")
	runChecks(t, p, []check{
		{"elements", checkElements}, {"the demo", checkDemo}, {"layouts", k.checkLayouts}, {"the person's modifiers", k.checkModifiers}, {"a chord across a change of layout", k.checkLooseChord},
		{"a window that takes all shortcuts", k.checkInhibited}, {"Qt under KWin's title bar", k.checkQt}, {"a stop while KWin is frozen", k.checkFrozenKWin},
	})
	conform(t, p)
	runChecks(t, p, []check{{"the layout at a crash", k.checkLayoutAtACrash}, {"the back end's own pointer", k.checkBackEndPointer}})
}

// checkLayoutAtACrash follows the suite's own crash.
func (k *kdeDesk) checkLayoutAtACrash(t *testing.T, p *platform) {
	p.Serve()
	p.sink.forget()
	k.switchTo(1)
	p.start(`type: {text: "世界世界", delay_ms: 60000}`)
	rig.Eventually(t, "typing", func() bool { return p.sink.text() == "世" })
	rig.Must(t, p.Daemon.Process.Kill())
	rig.Eventually(t, "the layout to be given back after a crash", func() bool { return !k.layoutIsLent() })
	rig.Eventually(t, "the person's key", func() bool { k.tap(kdeQ); return strings.HasSuffix(p.sink.text(), "й") })
	rig.Equal(t, "the person's settings", rig.ReadFile(k.home+"/.config/kxkbrc"), kdeLayouts)
}

func (k *kdeDesk) checkLayouts(t *testing.T, p *platform) {
	p.Complete(rig.Type("aqz1!"))
	k.personTypes(t, p, "aqz1!a")
	k.tap(kdeCapsLock)
	p.Complete(rig.Type("Aa1! é世"))
	k.personTypes(t, p, "Aa1! é世A")
	k.tap(kdeCapsLock)
	k.switchTo(1)
	defer k.switchTo(0)
	// Esc follows a change of layout at once, and must not be taken for the chord.
	p.Complete(rig.Type("1.q/я"), "key: {keys: ctrl+e}", "key: {keys: esc}")
	presses := p.sink.got("down")
	rig.Equal(t, "the shortcut had Ctrl", presses[len(presses)-2].Ctrl, true)
	rig.Equal(t, "the last key", presses[len(presses)-1].Code, kdeEsc+8)
	k.personTypes(t, p, "1.q/яй")
}

func (k *kdeDesk) checkModifiers(t *testing.T, p *platform) {
	id := p.start(rig.Type(strings.Repeat("x", 100_000)))
	rig.Eventually(t, "typing", func() bool { return len(p.sink.got("text")) > 20 })
	k.press(1, kdeCtrl)
	p.Await(id, store.RunHeld)
	time.Sleep(2 * time.Second) // past the wait after which it looks again
	shortcuts := slices.DeleteFunc(p.sink.got("down"), func(e event) bool { return !e.Ctrl })
	rig.Equal(t, "at most the key in flight met their Ctrl", len(shortcuts) <= 1, true)
	k.press(0, kdeCtrl)
	p.sink.forget()
	rig.Eventually(t, "typing to go on", func() bool { return len(p.sink.got("text")) > 20 })
	p.chord()
	p.Ended(id, userStop)
}

// checkLooseChord holds the modifiers while the layout is given back, which makes KWin forget them.
func (k *kdeDesk) checkLooseChord(t *testing.T, p *platform) {
	id := p.start(`type: {text: "世界", delay_ms: 1000}`, "wait: {ms: 600000}")
	rig.Eventually(t, "typing", func() bool { return p.sink.text() != "" })
	k.press(1, kdeCtrl, kdeAlt)
	rig.Eventually(t, "the layout to be given back", func() bool { return !k.layoutIsLent() })
	time.Sleep(200 * time.Millisecond) // for KWin to load it
	k.tap(kdeEsc)
	k.press(0, kdeCtrl, kdeAlt)
	p.Ended(id, userStop)
	p.sink.forget()
	rig.Eventually(t, "Esc to be the person's again", func() bool { k.tap(kdeEsc); return len(p.sink.got("down")) > 0 })
}

func (k *kdeDesk) checkInhibited(t *testing.T, p *platform) {
	grabber := rig.Command(t, k.env, gtkSink[0], gtkSink[1], "Greedy").Begin()
	greedy := sink{out: grabber.Out}
	defer p.Complete("focus: {title: Sink}")
	defer grabber.End()
	rig.Eventually(t, "its grab", func() bool { return len(greedy.got("grab")) > 0 })
	steps := []string{rig.Type("a")}
	if !p.noCapture {
		steps = append(steps, "click: {window: Greedy}")
	}
	for _, step := range steps {
		rig.Contains(t, p.Ended(p.start(step), "failed/error").Detail, "would not hear the stop chord")
	}
	rig.Equal(t, "what it got", len(greedy.got("text", "press")), 0)
}

func (k *kdeDesk) checkQt(t *testing.T, p *platform) {
	p.needsClicks(t)
	command := rig.FormCommand(t, "qt", nil)
	form := &rig.Form{Process: rig.Command(t, slices.Concat(k.env, atspi.Variables), command[0], command[1:]...).Begin()}
	defer p.Complete("focus: {title: Sink}")
	defer form.End()
	const text = "Grüße, 世界 @/z"
	p.Complete("wait: {for: {name: Send}}", "click: {element: {name: Agree}, x: 8, y: 8}", "click: {element: {name: Name, role: field}}", rig.Type(text), "key: {keys: F5}")
	k.look()
	rig.Equal(t, "the form", form.Sent(1), rig.Filled{Name: text, Agree: true})
}

func (k *kdeDesk) checkFrozenKWin(t *testing.T, p *platform) {
	id := p.start(rig.Type(strings.Repeat("x", 100_000)))
	rig.Eventually(t, "typing", func() bool { return len(p.sink.got("text")) > 20 })
	k.kwin.Signal(syscall.SIGSTOP)
	time.Sleep(1500 * time.Millisecond) // past the time in which a running KWin must answer
	rig.Equal(t, "the typing waits", p.Task(id).Status, store.Running)
	before := len(p.sink.got("text"))
	p.StopAll()
	k.kwin.Signal(syscall.SIGCONT)
	p.Ended(id, userStop)
	p.Ended(p.start(rig.Type("y")), "completed")
	rig.Eventually(t, "the mark", func() bool { return strings.HasSuffix(p.sink.text(), "y") })
	rig.Equal(t, "at most the key in flight came after the stop", len(p.sink.got("text")) <= before+2, true)
}

func TestKDEWithTwoScaledMonitors(t *testing.T) {
	t.Parallel()
	k := newKDE(t, "--output-count=2", "--scale=2", "--width=640", "--height=500")
	if k.window != nil {
		t.Skip("without OpenGL, KWin takes no pictures of its monitors")
	}
	p := k.platform()
	for range 2 {
		p.sink.forget()
		checkCapture(t, p)
		checkPointer(t, p)
		before := areaOf(p.look(), paper)
		rig.Must(t, k.bus.Object("org.kde.kglobalaccel", "/component/kwin").Call("org.kde.kglobalaccel.Component.invokeShortcut", 0, "Window to Next Screen").Err)
		rig.Eventually(t, "the window to move", func() bool {
			now := areaOf(p.look(), paper)
			return now.Size() == before.Size() && !now.Overlaps(before)
		})
	}
}
