package seat

import (
	"image"

	"reins/tools/desktop"
)

// Glimpse is an area of the screen as it once looked.
type Glimpse struct {
	session *Session
	was     mirror
	after   *settling
}

// Glimpse notes how an area looks now. If that fails, it will count as changed.
func (s *Session) Glimpse(area image.Rectangle) *Glimpse {
	g := &Glimpse{session: s, after: s.lastAction.Load()}
	_ = s.desk.Capture(area.Intersect(s.desk.Bounds()), func(frame desktop.Frame) { g.was.update(frame, image.Rectangle{}) })
	return g
}

// Excuse says that the actions so far have changed nothing.
func (g *Glimpse) Excuse() { g.after = g.session.lastAction.Load() }

// Holds reports whether no action has come since, and the area looks the same but for a caret.
func (g *Glimpse) Holds() (same bool) {
	area := g.was.frame.Area
	if area.Empty() || g.after != g.session.lastAction.Load() {
		return false
	}
	_ = g.session.desk.Capture(area, func(frame desktop.Frame) {
		changed, _ := g.was.update(frame, image.Rectangle{})
		same = changed.Empty()
	})
	return same
}
