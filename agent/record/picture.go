package record

import (
	"bytes"
	"image"

	"github.com/klauspost/compress/s2"

	"reins/tools/desktop"
)

const stripRows = 16

// picture is the screen in compressed strips, of which it shares the unchanged ones with the picture before.
type picture struct {
	area   image.Rectangle
	strips []*strip
}

type strip struct {
	packed []byte
	// counted says that it is part of the recording's size.
	counted bool
}

// camera makes pictures of frames.
type camera struct {
	last    *picture
	pixels  []byte // of last
	scratch []byte
}

// take returns the same picture as before for an unchanged screen.
func (c *camera) take(frame desktop.Frame) *picture {
	if c.last == nil || c.last.area != frame.Area {
		c.last, c.pixels = nil, make([]byte, len(frame.Pix))
	}
	taken, changed := &picture{area: frame.Area}, false
	size := 4 * frame.Area.Dx() * stripRows
	for start := 0; start < len(frame.Pix); start += size {
		now := frame.Pix[start:min(start+size, len(frame.Pix))]
		before := c.pixels[start : start+len(now)]
		if c.last != nil && bytes.Equal(now, before) {
			taken.strips = append(taken.strips, c.last.strips[len(taken.strips)])
			continue
		}
		copy(before, now)
		c.scratch = s2.Encode(c.scratch[:cap(c.scratch)], now)
		taken.strips, changed = append(taken.strips, &strip{packed: bytes.Clone(c.scratch)}), true
	}
	if changed {
		c.last = taken
	}
	return c.last
}

// count returns the bytes that keeping the picture adds to those counted before.
func (p *picture) count() (size int) {
	if p == nil {
		return 0
	}
	for _, s := range p.strips {
		if !s.counted {
			s.counted, size = true, size+len(s.packed)
		}
	}
	return size
}

// stripsOf returns the range of strips that show an area.
func (p *picture) stripsOf(area image.Rectangle) (first, end int) {
	area = area.Intersect(p.area)
	if area.Empty() {
		return 0, 0
	}
	return (area.Min.Y - p.area.Min.Y) / stripRows, (area.Max.Y-p.area.Min.Y-1)/stripRows + 1
}

// mayDiffer is false if two pictures are surely the same in an area.
func (p *picture) mayDiffer(other *picture, area image.Rectangle) bool {
	if p.area != other.area {
		return true
	}
	first, end := p.stripsOf(area)
	for i := first; i < end; i++ {
		if p.strips[i] != other.strips[i] {
			return true
		}
	}
	return false
}

// changedRows returns the rows of an area in which two pictures may differ, with enough around them for whole letters.
func (p *picture) changedRows(other *picture, area image.Rectangle) (changed image.Rectangle) {
	for y := area.Min.Y; y < area.Max.Y; y += stripRows {
		if rows := image.Rect(area.Min.X, y, area.Max.X, y+stripRows); p.mayDiffer(other, rows) {
			changed = changed.Union(rows.Inset(-stripRows))
		}
	}
	return changed.Intersect(area)
}

// frame returns the pixels of the part of an area that is on the screen.
func (p *picture) frame(area image.Rectangle) desktop.Frame {
	area = area.Intersect(p.area)
	frame := desktop.Frame{Area: area, Pix: make([]byte, 0, 4*area.Dx()*area.Dy())}
	var pixels []byte
	first, end := p.stripsOf(area)
	for i := first; i < end; i++ {
		pixels, _ = s2.Decode(pixels[:cap(pixels)], p.strips[i].packed) // it was encoded here
		top := p.area.Min.Y + i*stripRows
		for y := max(top, area.Min.Y); y < min(top+stripRows, area.Max.Y); y++ {
			start := 4 * ((y-top)*p.area.Dx() + area.Min.X - p.area.Min.X)
			frame.Pix = append(frame.Pix, pixels[start:start+4*area.Dx()]...)
		}
	}
	return frame
}
