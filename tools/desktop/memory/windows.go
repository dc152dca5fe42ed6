package memory

import (
	"context"
	"fmt"
	"image"
	"slices"

	"reins/tools/desktop"
)

// Open shows a white window in front of the others, and gives it the focus. It chooses the ID.
// Empty bounds mean the whole screen. Leave the PID 0 unless it is a real process's.
func (d *Desktop) Open(info desktop.Window) *Window {
	w := &Window{desk: d, info: info}
	d.locked(func() {
		d.lastID++
		w.info.ID = d.lastID
		if info.Bounds.Empty() {
			w.info.Bounds = d.bounds
		}
		w.patches = []patch{{area: image.Rectangle{Max: w.info.Bounds.Size()}, colour: white}}
		d.windows = append(d.windows, w)
		if !info.Hidden {
			d.raise(w)
		}
	})
	return w
}

func (d *Desktop) raise(w *Window) {
	d.remove(w)
	w.info.Hidden = false
	d.windows, d.focus = slices.Insert(d.windows, 0, w), w
}

// remove passes the focus on to the frontmost window that is left.
func (d *Desktop) remove(w *Window) {
	d.windows, d.screen = slices.DeleteFunc(d.windows, func(other *Window) bool { return other == w }), nil
	if d.focus == w {
		d.focus = d.find(func(other desktop.Window) bool { return !other.Hidden })
	}
}

// find returns the frontmost window that matches, or nil.
func (d *Desktop) find(matches func(desktop.Window) bool) *Window {
	for _, w := range d.windows {
		if matches(w.info) {
			return w
		}
	}
	return nil
}

func (d *Desktop) windowAt(point image.Point) *Window {
	return d.find(func(w desktop.Window) bool { return !w.Hidden && point.In(w.Bounds) })
}

func (d *Desktop) windowByID(id desktop.WindowID) *Window {
	return d.find(func(w desktop.Window) bool { return w.ID == id })
}

func idOf(w *Window) desktop.WindowID {
	if w == nil {
		return desktop.NoWindow
	}
	return w.info.ID
}

// List returns the windows, frontmost first.
func (d *Desktop) List() (windows []desktop.Window, err error) {
	err = d.request(func() {
		for _, w := range d.windows {
			windows = append(windows, w.info)
		}
	})
	return windows, err
}

// Describe fails for a window that has closed.
func (d *Desktop) Describe(id desktop.WindowID) (desktop.Window, error) {
	return desktop.Describe(d.List, id)
}

// Focused returns the window that keys go to.
func (d *Desktop) Focused() (id desktop.WindowID, err error) {
	err = d.request(func() { id = idOf(d.focus) })
	return id, err
}

// At returns the window that shows at a point.
func (d *Desktop) At(point image.Point) (id desktop.WindowID, err error) {
	err = d.request(func() { id = idOf(d.windowAt(point)) })
	return id, err
}

// Activate raises and focuses a window, unless it has closed.
func (d *Desktop) Activate(id desktop.WindowID) error {
	return d.request(func() {
		if w := d.windowByID(id); w != nil {
			d.raise(w)
		}
	})
}

// CatchUp waits for a window that is frozen.
func (d *Desktop) CatchUp(ctx context.Context, id desktop.WindowID) (told bool, err error) {
	var thawed chan struct{}
	err = d.request(func() {
		if w := d.windowByID(id); w != nil {
			told, thawed = true, w.thawed
		}
	})
	if thawed == nil {
		return told, err
	}
	select {
	case <-thawed:
		return true, nil
	case <-d.gone:
		return false, ErrGone
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

// Elements returns what the window was given with SetElements, or desktop.ErrNoTree if nothing.
func (d *Desktop) Elements(_ context.Context, window desktop.Window, _ bool) (tree desktop.Tree, err error) {
	err = d.request(func() {
		if w := d.windowByID(window.ID); w != nil {
			tree.Elements = slices.Clone(w.elements)
		}
	})
	if err == nil && tree.Elements == nil {
		err = desktop.ErrNoTree
	}
	for i := range tree.Elements {
		if tree.Elements[i].Ref == "" {
			tree.Elements[i].Ref = fmt.Sprint(window.ID, "/", i)
		}
	}
	return tree, err
}
