package picture

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"image"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // a valid level
	return w
}}

// encodePNG joins the bands, each deflated by itself, into one zlib stream.
// image/png would do the whole on one core, with five filters tried on each row.
func encodePNG(bands []band, size image.Point) []byte {
	inParallel(len(bands), func(i int) {
		if bands[i].deflated == nil {
			bands[i].deflate(size.X)
		}
	})
	const zlibHeader, lastBlock = "\x78\x01", "\x01\x00\x00\xff\xff"
	stream, checksum := [][]byte{[]byte(zlibHeader)}, adler32.Checksum(nil)
	for _, b := range bands {
		rows := len(b.rgb) / (3 * size.X)
		stream, checksum = append(stream, b.deflated), joinChecksums(checksum, b.checksum, len(b.rgb)+rows)
	}
	stream = append(stream, binary.BigEndian.AppendUint32([]byte(lastBlock), checksum))

	const bitDepth, trueColour = 8, 2
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	return slices.Concat(slices.Concat(
		[][]byte{[]byte("\x89PNG\r\n\x1a\n")},
		chunk("IHDR", append(header, bitDepth, trueColour, 0, 0, 0)), chunk("IDAT", stream...), chunk("IEND"),
	)...)
}

func (b *band) deflate(width int) {
	var packed bytes.Buffer
	deflater, sum := deflaters.Get().(*flate.Writer), adler32.New()
	defer deflaters.Put(deflater)
	deflater.Reset(&packed)
	both, noFilter := io.MultiWriter(deflater, sum), []byte{0}
	for row := range slices.Chunk(b.rgb, 3*width) {
		// Writes to a buffer cannot fail.
		_, _ = both.Write(noFilter)
		_, _ = both.Write(row)
	}
	_ = deflater.Flush() // ends on a whole byte, and leaves the stream open
	b.deflated, b.checksum = packed.Bytes(), sum.Sum32()
}

// joinChecksums gives the Adler-32 of two texts on end, from that of each.
func joinChecksums(first, second uint32, secondLength int) uint32 {
	const modulus = 65521
	carried := uint64(first&0xffff) + modulus - 1
	low := (carried + uint64(second&0xffff)) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + carried*uint64(secondLength)) % modulus
	return uint32(high<<16 | low)
}

// chunk puts a length and a name before the parts, and their checksum after.
func chunk(name string, parts ...[]byte) [][]byte {
	length, checksum := 0, crc32.ChecksumIEEE([]byte(name))
	for _, part := range parts {
		length, checksum = length+len(part), crc32.Update(checksum, crc32.IEEETable, part)
	}
	head := append(binary.BigEndian.AppendUint32(nil, uint32(length)), name...)
	return slices.Concat([][]byte{head}, parts, [][]byte{binary.BigEndian.AppendUint32(nil, checksum)})
}
