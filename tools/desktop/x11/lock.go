//go:build linux

package x11

import (
	"regexp"

	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

const saverName = "MIT-SCREEN-SAVER"

// lockerName is for lockers such as i3lock and xsecurelock, which tell nobody:
// all that shows of them is an unmanaged window over the whole screen.
var lockerName = regexp.MustCompile(`(?i)lock|saver`)

// KeepAwake starts the screen saver's countdown afresh.
func (d *Display) KeepAwake() { xproto.ForceScreenSaver(d.conn.Conn, xproto.ScreenSaverReset) }

func (w *watcher) watchSaver(raw *Conn) {
	if raw.Use(saverName) != nil {
		return
	}
	if extension, err := xproto.QueryExtension(raw.Conn, uint16(len(saverName)), saverName).Reply(); err == nil {
		w.saverEvent.Store(uint32(extension.FirstEvent))
		screensaver.SelectInput(raw.Conn, xproto.Drawable(w.display.root), screensaver.EventNotifyMask)
	}
}

func (w *watcher) handleLock(event []byte) {
	window := xproto.Window(le.Uint32(event[8:]))
	switch kind := event[0]; {
	case uint32(kind) == w.saverEvent.Load() && event[1] == screensaver.StateOn:
		w.seen(desktop.Activity{Kind: desktop.Blanked})
	case kind == xproto.MapNotify && w.locker == 0 && event[12] != 0 && w.isLocker(window):
		w.locker = window
		w.seen(desktop.Activity{Kind: desktop.Locked})
	case kind == xproto.UnmapNotify && window == w.locker:
		w.locker = 0
		w.seen(desktop.Activity{Kind: desktop.Unlocked})
	}
}

func (w *watcher) isLocker(window xproto.Window) bool {
	described, err := w.display.Describe(desktop.WindowID(window))
	return err == nil && w.display.Bounds().In(described.Bounds) && lockerName.MatchString(described.App+described.Title)
}
