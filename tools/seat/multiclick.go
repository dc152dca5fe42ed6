package seat

import (
	"image"
	"time"

	"reins/tools/desktop"
)

const (
	// doubleClickTime is a little over the longest default: 500 ms, in Chromium, Java, Windows and macOS.
	doubleClickTime = 520 * time.Millisecond
	// doubleClickReach is how many pixels apart a double click's presses can be, with room for a scaled screen.
	doubleClickReach = 16
)

// click is a button's release.
type click struct {
	button desktop.Button
	at     image.Point
	when   time.Time
}

// noteClick remembers a release that has taken effect. The seat keeps it, as the next click may be another run's.
func (s *Session) noteClick(button desktop.Button) {
	if at, err := s.Pointer(); err == nil {
		s.seat.lastClick.Store(&click{button: button, at: at, when: time.Now()})
	}
}

// pairsUntil returns the time up to which a press would make a double click with c, which may be nil.
func (c *click) pairsUntil(at image.Point, button desktop.Button) time.Time {
	if c == nil || c.button != button || !at.In(image.Rectangle{Min: c.at, Max: c.at}.Inset(-doubleClickReach)) {
		return time.Time{}
	}
	return c.when.Add(doubleClickTime)
}
