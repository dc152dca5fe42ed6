//go:build linux

// Package kde is the desktop back end for KDE Plasma on Wayland. Input goes through the
// RemoteDesktop portal. The ring and the clipboard are Wayland's, and the rest is KWin's own.
package kde

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland"
	"reins/tools/desktop/wayland/portal"
)

const (
	kwinName = "org.kde.KWin"
	// ownName is held by the one reins that works this desktop: the script, the shortcuts and the layout are not for two.
	ownName = "org.reins.Desktop"
	// openWait bounds each wait for KWin, or for an ending reins, as a display is opened.
	openWait = 3 * time.Second
)

// Permissions are the lines of a desktop entry by which KWin lets its program capture the screen and, in older versions, read CapsLock.
const Permissions = "X-KDE-DBUS-Restricted-Interfaces=" + captureName + "\nX-KDE-Wayland-Interfaces=org_kde_kwin_keystate\n"

// ErrNoEntry says that reins needs a desktop entry with Permissions.
var ErrNoEntry = errors.New("KDE shows the screen only to a program that has a desktop entry: run `reins doctor --fix`")

// Display is a desktop.Desktop, a desktop.Watcher and a desktop.Guarded.
type Display struct {
	*wayland.Conn
	wayland.Buffered
	*wayland.Ring
	*wayland.Clipboard
	remote *portal.Remote
	bus    *portal.Bus
	socket string
	// folder lasts no longer than the person's login.
	folder    string
	cleanedUp chan struct{}
	seen      atomic.Pointer[func(desktop.Activity)] // nil until Watch

	script    script
	shortcuts shortcuts
	keyboard  keyboard
	capturer  capturer
}

var (
	_ desktop.Desktop = (*Display)(nil)
	_ desktop.Watcher = (*Display)(nil)
	_ desktop.Guarded = (*Display)(nil)
)

// Open connects to KWin. tokenFile is where the portal's permission is kept.
func Open(waylandSocket, tokenFile string) (_ *Display, err error) {
	d := &Display{socket: waylandSocket, folder: filepath.Join(filepath.Dir(waylandSocket), "reins"), cleanedUp: make(chan struct{})}
	d.Conn, err = wayland.Dial(waylandSocket)
	if err != nil {
		return nil, err
	}
	d.keyboard.Keyboard, err = d.NewKeyboard()
	if errors.Is(err, wayland.ErrNoKeyState) {
		err = ErrNoEntry
	}
	if err == nil {
		d.bus, err = claimName()
	}
	if err != nil {
		d.Conn.Close()
		return nil, err
	}
	d.remote = &portal.Remote{Bus: d.bus, TokenFile: tokenFile, Where: d.where}
	go d.cleanUp()
	defer time.AfterFunc(openWait, d.Conn.Close).Stop()
	var errs [6]error
	// KWin would fade or grow a window of any other kind.
	d.Ring, errs[0] = d.NewRing("utility")
	d.Clipboard, errs[1] = d.NewClipboard()
	errs[2], errs[3], errs[4] = os.MkdirAll(d.folder, 0o700), d.bus.CloseWith(kwinName), d.bus.CloseWith(portalName)
	errs[5] = d.dropLayout(d.bus) // of a reins that was killed with its watchdog
	err = errors.Join(errs[:]...)
	if err == nil {
		err = d.checkEntry()
	}
	if err == nil {
		err = d.loadScript()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// claimName returns a connection to the bus that holds ownName.
func claimName() (*portal.Bus, error) {
	bus, err := portal.Connect()
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(openWait / 3); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if answer, err := bus.RequestName(ownName, dbus.NameFlagDoNotQueue); err != nil || answer == dbus.RequestNameReplyPrimaryOwner {
			return bus, err
		}
	}
	return nil, errors.Join(desktop.ErrTaken, bus.Close())
}

// cleanUp takes out of KWin all that reins put there, which KWin does not do by itself. It does not wait for KWin.
func (d *Display) cleanUp() {
	defer close(d.cleanedUp)
	select {
	case <-d.Gone():
	case <-d.bus.Gone():
	}
	d.Conn.Close()
	_ = d.bus.Close() // perhaps for the second time
	bus, err := claimName()
	if err != nil {
		return // there is no session left, or the next reins has taken it all over
	}
	defer bus.Close()
	_ = d.dropLayout(bus) // the next reins tries again
	d.dropShortcuts(bus)
	scripting(bus).Go(scriptingName+".unloadScript", dbus.FlagNoReplyExpected, nil, scriptName)
	_, _ = bus.ReleaseName(ownName) // its answer shows that the rest has left
}

// Close does not wait for KWin.
func (d *Display) Close() {
	d.Conn.Close()
	<-d.cleanedUp
}

// ping returns once KWin has handled all that was sent to it on the bus.
func (d *Display) ping() error {
	return kwinError(scripting(d.bus).Call(scriptingName+".isScriptLoaded", dbus.FlagNoAutoStart, scriptName).Err)
}

func kwinError(err error) error {
	if err != nil {
		return fmt.Errorf("KWin: %w", err)
	}
	return nil
}

// awaitAnswer waits for an answer that KWin may never give. While KWin is frozen, it goes on waiting.
func awaitAnswer[T any](d *Display, answers <-chan T, never error) (answer T, err error) {
	for _, patience := range []time.Duration{100 * time.Millisecond, time.Second} {
		select {
		case answer = <-answers:
			return answer, nil
		case <-d.Gone():
			return answer, wayland.ErrGone
		case <-time.After(patience):
		}
		if err := errors.Join(d.Sync(), d.ping()); err != nil {
			return answer, err
		}
	}
	select {
	case answer = <-answers:
		return answer, nil
	default:
		return answer, never
	}
}

// Watch reports the chords, and the person's pointer and modifiers as actions come upon them.
func (d *Display) Watch(seen func(desktop.Activity)) error {
	d.seen.Store(&seen)
	return d.listenForShortcuts()
}

func (d *Display) report(activity desktop.Activity) {
	if seen := d.seen.Load(); seen != nil {
		(*seen)(activity)
	}
}

// KeepAwake is left to the screen saver's own interface.
func (*Display) KeepAwake() {}

// CatchUp waits until the window's application has read its events.
func (d *Display) CatchUp(ctx context.Context, id desktop.WindowID) (bool, error) {
	return wayland.CatchUp(ctx, d, id, d.socket)
}
