package picture

import (
	"encoding/binary"

	"reins/tools/desktop"
)

// A pixel's three channels sit in one uint64, so that one multiplication
// weighs them all. Each lane has room for 8 bits times both axes' weights.
const (
	weightBits = 6
	laneBits   = 21
	lanes      = 1 | 1<<laneBits | 1<<(2*laneBits)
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

func addRow(line []uint64, row []byte, weight uint64) {
	for x := range line {
		p := uint64(binary.LittleEndian.Uint32(row[4*x:]))
		line[x] += weight * (p&0xff | p&0xff00<<(laneBits-8) | p&0xff0000<<(2*laneBits-16))
	}
}

func squeeze(out []byte, line []uint64, columns []span) {
	for x, column := range columns {
		sum := uint64(lanes << (2*weightBits - 1)) // rounds to nearest
		for i, weight := range column.weights {
			sum += weight * line[column.first+i]
		}
		sum >>= 2 * weightBits
		out[3*x], out[3*x+1], out[3*x+2] = byte(sum>>(2*laneBits)), byte(sum>>laneBits), byte(sum)
	}
}
