//go:build linux

package x11

import (
	"slices"
	"sync/atomic"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// shield is a set of key grabs. The server applies them to each press as it happens, which no check on reins's side could do in time.
type shield struct {
	// windows are those that have grabs.
	windows atomic.Pointer[[]uint32]
	caught  [256]atomic.Bool
}

func (k *keymap) Shield(window desktop.WindowID) error {
	d := k.display
	d.unshield()
	others, err := d.otherWindows(window)
	if err != nil {
		return err
	}
	d.shield.windows.Store(new(append(others, uint32(window))))
	for code := range d.shield.caught {
		d.shield.caught[code].Store(false)
	}
	// A combination that an application itself has grabbed stays open.
	grab := func(window xproto.Window, mask uint16) {
		xproto.GrabKey(d.conn.Conn, false, window, mask, xproto.GrabAny, xproto.GrabModeAsync, xproto.GrabModeAsync)
	}
	const dangerous = xproto.ModMaskControl | xproto.ModMask1 | xproto.ModMask4 | xproto.ModMask5
	const harmless = xproto.ModMaskShift | xproto.ModMask2
	for mask := range uint16(256) {
		if mask&dangerous != 0 && mask&^(dangerous|harmless) == 0 {
			grab(xproto.Window(window), mask)
		}
	}
	// The focus can move between a look at it and the next press.
	for _, other := range others {
		grab(xproto.Window(other), xproto.ModMaskAny)
	}
	return d.conn.alive()
}

// otherWindows lists the top-level windows beside this one. For an embedded window it lists none, as a grab on its host would catch its own keys.
func (d *Display) otherWindows(window desktop.WindowID) ([]uint32, error) {
	managed, err := d.HasWindowManager()
	if err != nil {
		return nil, err
	}
	all, err := d.stack(managed)
	if at := slices.Index(all, uint32(window)); at >= 0 {
		return slices.Delete(all, at, at+1), nil
	}
	return nil, err
}

func (k *keymap) Shielded(code uint32) (bool, error) {
	return k.display.shield.caught[code].Swap(false), k.display.conn.alive()
}

func (d *Display) unshield() {
	if windows := d.shield.windows.Swap(nil); windows != nil {
		for _, window := range *windows {
			xproto.UngrabKey(d.conn.Conn, xproto.GrabAny, xproto.Window(window), xproto.ModMaskAny)
		}
	}
}
