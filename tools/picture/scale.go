package picture

import (
	"encoding/binary"
	"math"

	"reins/tools/desktop"
)

// Four channels sit in one uint64, so that one multiplication weighs them all.
// A lane of 16 bits has room for 8 bits, one axis's weight and 2 bits of fraction.
const (
	weightBits   = 6
	fractionBits = 2
	lanes        = 0x0001_0001_0001_0001
	lowBytes     = 0xff * lanes
)

// span is the run of source pixels that one target pixel covers.
type span struct {
	first   int
	weights []uint64 // they add up to 1<<weightBits
}

func spans(from, to int) []span {
	all := make([]span, to)
	for i := range all {
		// In units of 1/to of a source pixel.
		start, end := i*from, (i+1)*from
		all[i].first = start / to
		given := 0
		for source := start / to; source*to < end; source++ {
			upTo := ((min((source+1)*to, end)-start)<<weightBits + from/2) / from
			all[i].weights = append(all[i].weights, uint64(upTo-given))
			given = upTo
		}
	}
	return all
}

func (s span) last() int { return s.first + len(s.weights) - 1 }

// scale averages a frame into some rows of a picture, as packed red, green and blue.
func scale(out []byte, frame desktop.Frame, columns, rows []span) {
	width := frame.Area.Dx()
	line := make([]uint64, width)
	for y, row := range rows {
		clear(line)
		for i, weight := range row.weights {
			addRow(line, frame.Pix[4*width*(row.first+i):], weight)
		}
		squeeze(out[3*len(columns)*y:], line, columns)
	}
}

// addRow leaves each pixel's lanes as blue, red, green and one unused.
func addRow(line []uint64, row []byte, weight uint64) {
	for len(line) >= 2 && len(row) >= 8 {
		pair := binary.LittleEndian.Uint64(row)
		blueRed, green := weight*(pair&lowBytes), weight*(pair>>8&lowBytes)
		line[0] += blueRed&math.MaxUint32 | green<<32
		line[1] += blueRed>>32 | green&^math.MaxUint32
		line, row = line[2:], row[8:]
	}
	if len(line) == 1 {
		line[0] += weight * (uint64(row[0]) | uint64(row[2])<<16 | uint64(row[1])<<32)
	}
}

func squeeze(out []byte, line []uint64, columns []span) {
	const dropped, kept = weightBits - fractionBits, (1<<(8+fractionBits) - 1) * lanes
	for x := range columns {
		column, sum := &columns[x], uint64(lanes<<7) // rounds to nearest
		for i, pixel := range line[column.first:][:len(column.weights)] {
			sum += column.weights[i] * (pixel >> dropped & kept)
		}
		rgb := (*[3]byte)(out[3*x:])
		rgb[0], rgb[1], rgb[2] = byte(sum>>24), byte(sum>>40), byte(sum>>8)
	}
}
