package locate

import (
	"context"
	"image"
	"slices"

	"reins/tools"
	"reins/tools/desktop"
)

// Scene is the desktop at one moment. Targets and outcomes are worked out from scenes, with no live desktop.
type Scene struct {
	// Frame may be a part of the screen, or empty.
	Frame desktop.Frame
	// Windows are those in view, and Popups the open menus and lists. Both are frontmost first.
	Windows, Popups []desktop.Window
	Focus           desktop.WindowID
	// Trees lacks a window that offers none, or that was not read.
	Trees map[desktop.WindowID]desktop.Tree
}

// SceneOf returns the windows as they are now, with no pixels and no trees. After an error it has no windows.
func SceneOf(env *tools.Env) *Scene {
	s := &Scene{Trees: map[desktop.WindowID]desktop.Tree{}}
	s.Windows, _ = visibleWindows(env)
	s.Focus, _ = env.Seat.Desktop().Focused()
	return s
}

// AddPixels adds those of the window or menu at a point. It adds none, and returns false, if that is not the intended window's.
func (s *Scene) AddPixels(env *tools.Env, at image.Point, intended desktop.Window) bool {
	top, _ := windowAt(env, at)
	owner, _ := OwnerAt(env, at)
	if top.ID != intended.ID && owner.ID != intended.ID {
		return false
	}
	area := env.Seat.Desktop().Bounds()
	if hasWindow(s.Windows, top.ID) {
		area = area.Intersect(top.Bounds)
	} else if top.ID != desktop.NoWindow {
		s.Popups = []desktop.Window{top}
	}
	// With no pixels, there is just no picture to choose.
	_ = env.Seat.Desktop().Capture(area, func(frame desktop.Frame) { s.Frame = frame.Crop(area) })
	return true
}

// AddTree adds a window's elements, if it tells them.
func (s *Scene) AddTree(ctx context.Context, env *tools.Env, window desktop.Window) {
	tree := Survey{IncludeCovered: true}.tree(ctx, env, window)
	if tree.Err == nil {
		s.Trees[window.ID] = tree.Tree
	}
}

// Window returns one of those in view.
func (s *Scene) Window(id desktop.WindowID) (window desktop.Window, found bool) {
	at := slices.IndexFunc(s.Windows, func(w desktop.Window) bool { return w.ID == id })
	if at < 0 {
		return window, false
	}
	return s.Windows[at], true
}

// NameOf returns what a later run could find a window by, or "" if it is not in view.
func (s *Scene) NameOf(id desktop.WindowID) string {
	window, found := s.Window(id)
	if !found {
		return ""
	}
	return NameOfWindow(window).String()
}

// Replay begins that of a step which goes to a window.
func (s *Scene) Replay(window desktop.Window) tools.Replay {
	return tools.Replay{Window: s.NameOf(window.ID), Twin: hasTwin(window, s.Windows)}
}

// OwnerAt returns the window at a point. For a menu, it returns the frontmost window of the menu's application.
func (s *Scene) OwnerAt(at image.Point) desktop.Window {
	popup := desktop.WindowAt(s.Popups, at)
	if popup.ID == desktop.NoWindow {
		return desktop.WindowAt(s.Windows, at)
	}
	owner := slices.IndexFunc(s.Windows, func(w desktop.Window) bool { return w.PID == popup.PID && w.PID != 0 })
	if owner < 0 {
		return desktop.Window{}
	}
	return s.Windows[owner]
}

func (s *Scene) elements(window desktop.Window) []tools.Listed {
	return WindowTree{Tree: s.Trees[window.ID], Window: window}.Listed()
}

// ElementName returns what a later run could find one of a window's elements by.
func (s *Scene) ElementName(window desktop.Window, e desktop.Element) tools.ElementName {
	return nameIn(s.elements(window), e)
}

// ControlAt returns the control that a click at a point works, or zero.
func (s *Scene) ControlAt(at image.Point) desktop.Element {
	control, _ := controlAt(s.elementsAt(at), at)
	return control.Element
}

// elementsAt leaves out what lies under an open menu.
func (s *Scene) elementsAt(at image.Point) []tools.Listed {
	all, popup := s.elements(s.OwnerAt(at)), desktop.WindowAt(s.Popups, at)
	if popup.ID == desktop.NoWindow {
		return all
	}
	return keep(all, func(e tools.Listed) bool { return e.Bounds.In(popup.Bounds.Inset(-2)) })
}
