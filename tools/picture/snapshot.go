package picture

import (
	"hash/maphash"
	"image"
	"iter"
	"slices"

	"reins/tools/desktop"
)

// Snapshot is a screen at one byte a pixel: enough to tell where two differ. The zero value is no screen.
type Snapshot struct {
	size image.Point
	rows []*snapshotRow
}

// snapshotRow is never changed, so that snapshots can share it.
type snapshotRow struct {
	pixels []byte
	// hash is that of pixels, and frameHash that of the frame's row from which they were made.
	hash, frameHash uint64
}

// Take replaces the snapshot with one of a frame. Copies of the old one stay as they are, and share the rows that have not changed.
func (s *Snapshot) Take(frame desktop.Frame) {
	size := frame.Area.Size()
	rows := make([]*snapshotRow, size.Y)
	if s.size == size {
		copy(rows, s.rows)
	}
	for y, old := range rows {
		colours := frame.Pix[4*y*size.X:][:4*size.X]
		if frameHash := maphash.Bytes(hashSeed, colours); old == nil || old.frameHash != frameHash {
			pixels := oneByteEach(colours)
			rows[y] = &snapshotRow{pixels: pixels, hash: maphash.Bytes(hashSeed, pixels), frameHash: frameHash}
		}
	}
	s.size, s.rows = size, rows
}

func oneByteEach(colours []byte) []byte {
	pixels := make([]byte, len(colours)/4)
	for i := range pixels {
		// Odd weights with an odd sum let no change of one colour, or of a grey, go unseen.
		pixel := colours[4*i:][:3]
		pixels[i] = pixel[0] + 5*pixel[1] + 23*pixel[2]
	}
	return pixels
}

// ChangedShare returns the share of pixels that differ, from 0 to 1.
func (s *Snapshot) ChangedShare(other Snapshot) float64 {
	if s.size != other.size {
		return 1
	}
	changed := 0
	for range s.differences(other) {
		changed++
	}
	return float64(changed) / float64(max(1, s.size.X*s.size.Y))
}

// differences yields the pixels in which another snapshot of the same size differs.
func (s *Snapshot) differences(other Snapshot) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y, row := range s.rows {
			otherRow := other.rows[y]
			if row.hash == otherRow.hash {
				continue
			}
			for x, pixel := range row.pixels {
				if pixel != otherRow.pixels[x] && !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

// Hash stands for all but the ignored areas. It is good within this process.
func (s *Snapshot) Hash(ignored []image.Rectangle) uint64 {
	var all maphash.Hash
	all.SetSeed(hashSeed)
	for y, row := range s.rows {
		maphash.WriteComparable(&all, row.hashWithout(ignored, y))
	}
	return all.Sum64()
}

func (r *snapshotRow) hashWithout(ignored []image.Rectangle, y int) uint64 {
	var rest []byte
	for _, area := range ignored {
		if part := area.Intersect(image.Rect(0, y, len(r.pixels), y+1)); !part.Empty() {
			if rest == nil {
				rest = slices.Clone(r.pixels)
			}
			clear(rest[part.Min.X:part.Max.X])
		}
	}
	if rest == nil {
		return r.hash
	}
	return maphash.Bytes(hashSeed, rest)
}

// hashOf is for an area that lies within the screen.
func (s *Snapshot) hashOf(area image.Rectangle) uint64 {
	var pixels []byte
	for _, row := range s.rows[area.Min.Y:area.Max.Y] {
		pixels = append(pixels, row.pixels[area.Min.X:area.Max.X]...)
	}
	return maphash.Bytes(hashSeed, pixels)
}
