package atspi

import (
	"image"
	"math"

	"reins/tools/desktop"
)

// topLevel is one of an application's windows, as its tree has it.
type topLevel struct {
	node
	desktop.Element
	state   uint32
	toolkit string
}

func (w *walk) topLevels(app node, toolkit string) []topLevel {
	return concurrentMap(w.children(app), func(n node) []topLevel {
		state := w.state(n)
		if state&stateShowing == 0 {
			return nil
		}
		t := topLevel{node: n, state: state, toolkit: toolkit, Element: desktop.Element{Name: w.name(n), Role: w.role(n), Bounds: w.bounds(n)}}
		// Chromium's menu is a frame around a menu bar.
		if toolkit == toolkitChromium && t.Name == "" && w.role(lastOf(w.children(n))) == roleMenuBar {
			t.Role = "menu"
		}
		return []topLevel{t}
	})
}

func (t topLevel) isMenu() bool {
	return isOneOf(t.Role, "window", "menu", "popup menu", roleMenuBar, "list", "tool tip")
}

// distance says how far it differs from the window in place, size and title. The closest is taken for that window.
func (t topLevel) distance(window desktop.Window) int {
	const otherTitle = 200
	scaled := mapping{scale: t.mapping(window).scale}.apply(t.Bounds)
	corner, size := scaled.Min.Sub(window.Bounds.Min), scaled.Size().Sub(window.Bounds.Size())
	distance := int(math.Hypot(float64(corner.X), float64(corner.Y)) + math.Hypot(float64(size.X), float64(size.Y)))
	if t.Name != window.Title {
		distance += otherTitle
	}
	return distance
}

// mapping turns a toolkit's coordinates into screen pixels.
type mapping struct {
	// from is a point of the toolkit's, and to the same one on the screen.
	from, to image.Point
	// scale is how many of the screen's pixels make one of the toolkit's.
	scale float64
}

func (m mapping) apply(r image.Rectangle) image.Rectangle {
	by := func(n int) int { return int(math.Round(float64(n) * m.scale)) }
	r = r.Sub(m.from)
	return image.Rect(by(r.Min.X), by(r.Min.Y), by(r.Max.X), by(r.Max.Y)).Add(m.to)
}

// fills reports whether a rectangle, once scaled, has the size of another, but for rounding.
func fills(r image.Rectangle, scale float64, other image.Rectangle) bool {
	near := func(a, b int) bool { return math.Abs(float64(a)*scale-float64(b)) <= 1+2*scale }
	return !r.Empty() && near(r.Dx(), other.Dx()) && near(r.Dy(), other.Dy())
}

// mapping works out the toolkit's scale and origin from how it and the desktop each measure the window.
func (t topLevel) mapping(window desktop.Window) mapping {
	ratio := float64(window.Bounds.Dx()+window.Bounds.Dy()) / float64(max(1, t.Bounds.Dx()+t.Bounds.Dy()))
	// Where both measure the same rectangle, any scale can be told. GTK adds the frame or the shadow.
	if t.toolkit != toolkitGTK3 && t.toolkit != toolkitGTK4 && (ratio >= 1 || t.toolkit == toolkitChromium) && fills(t.Bounds, ratio, window.Bounds) {
		return mapping{from: t.Bounds.Min, to: window.Bounds.Min, scale: ratio}
	}
	steps := 4.0
	if t.toolkit == toolkitGTK4 {
		steps = 1 // its shadow is in the window and not in the tree, and could pass for a scale
	}
	m := mapping{scale: max(1, math.Round(steps*float64(window.Bounds.Dx())/float64(max(1, t.Bounds.Dx())))/steps)}
	// GTK 4, and every toolkit on Wayland, counts from the window's own corner.
	whole := m.apply(t.Bounds)
	if whole.Min == (image.Point{}) && !window.Bounds.In(whole) {
		shadow := whole.Size().Sub(window.Bounds.Size()).Div(2)
		m.to = window.Bounds.Min.Sub(shadow)
	}
	return m
}

// popsUp reports whether a part's children show in a window of their own.
func (p *part) popsUp() bool {
	return !p.inPage && (isOneOf(p.Role, "menu", "popup menu") || p.Role == "list" && p.parent.Role == "combo box")
}

// place turns the bounds of a part, and of all below it, into screen pixels, and cuts them to what shows.
func (p *part) place(m mapping, clip image.Rectangle, inPage bool) {
	own, placed := p.Bounds, m.apply(p.Bounds)
	p.mapping, p.inPage, p.Bounds = m, inPage, placed.Intersect(clip)
	switch {
	case p.popsUp() && p.Role == "list":
		clip = placed
	case p.popsUp():
		clip = everywhere
	case isDocument(p.Role) || !inPage && isOneOf(p.Role, "scroll pane", "viewport", "table", "tree table", "tree", "list", "list box"):
		clip = p.Bounds
	}
	inPage = inPage || p.Role == rolePage
	for _, child := range p.children {
		inner := m
		child.parent = p
		switch {
		case inPage:
		case child.Role == rolePage && m.scale != 1 && fills(child.Bounds, 1, placed):
			// Chromium gives a page in the screen's pixels, and the window around it in its own.
			inner = mapping{from: child.Bounds.Min, to: placed.Min, scale: 1}
		case desktop.IsLayout(p.Role) && len(p.children) == 1 && !child.popsUp() && !own.Empty() && child.Bounds.Size() == own.Size():
			// An only child of its parent's size lies on it, whatever it says. Where LibreOffice's
			// own widgets and GTK's hold each other, they disagree by the height of the menu bar.
			inner = mapping{from: child.Bounds.Min, to: placed.Min, scale: m.scale}
		}
		child.place(inner, clip, inPage)
	}
}
