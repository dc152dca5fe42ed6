//go:build linux

package x11

import "slices"

const (
	fixesName                  = "XFIXES"
	fixesQueryVersion          = 0
	fixesGetCursorImageAndName = 25
)

// busyCursors are the names that toolkits ask a cursor theme for.
var busyCursors = []string{"watch", "wait", "progress", "left_ptr_watch"}

// useFixes asks for version 2, in which cursors have names.
func (d *Display) useFixes() error {
	if err := d.conn.Use(fixesName); err != nil {
		return err
	}
	_, err := d.conn.Request(fixesName, fixesQueryVersion, []byte{2, 0, 0, 0, 0, 0, 0, 0}, true)
	return err
}

// CursorIsBusy goes by the cursor's name, so it knows none that an application has drawn itself.
func (d *Display) CursorIsBusy() bool {
	const nameAt = 24
	if !d.knowsCursor {
		return false
	}
	reply, err := d.conn.Request(fixesName, fixesGetCursorImageAndName, nil, true)
	return err == nil && slices.ContainsFunc(busyCursors, func(name string) bool { return uint32(d.conn.Atom(name)) == le.Uint32(reply[nameAt:]) })
}
