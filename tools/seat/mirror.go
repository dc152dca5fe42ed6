package seat

import (
	"bytes"
	"image"
	"sync"

	"reins/tools/desktop"
)

// largestCaret bounds a change that does not count as one.
var largestCaret = image.Rect(0, 0, 4, 80)

// mirror is a copy of the screen as it was last seen.
type mirror struct {
	mu    sync.Mutex
	frame desktop.Frame
}

// update returns the area in which the screen differs from the copy.
func (m *mirror) update(now desktop.Frame) (changed image.Rectangle) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.frame.Area != now.Area {
		m.frame = desktop.Frame{Area: now.Area, Pix: bytes.Clone(now.Pix)}
		return now.Area
	}
	stride := 4 * now.Area.Dx()
	for y := range now.Area.Dy() {
		was, is := m.frame.Pix[y*stride:][:stride], now.Pix[y*stride:][:stride]
		if bytes.Equal(was, is) {
			continue
		}
		first, last := 0, stride-1
		if isCaret(changed) { // beyond that, the exact area no longer matters
			for was[first] == is[first] {
				first++
			}
			for was[last] == is[last] {
				last--
			}
		}
		changed = changed.Union(image.Rect(first/4, y, last/4+1, y+1))
		copy(was, is)
	}
	return changed
}

func isCaret(change image.Rectangle) bool { return change.Sub(change.Min).In(largestCaret) }
