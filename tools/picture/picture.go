// Package picture scales and encodes screenshots.
package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"sync"

	"github.com/klauspost/compress/zlib"

	"reins/tools/desktop"
)

// Budget is the size that pictures are fitted into.
var Budget = image.Pt(1280, 800)

// largestPNG is where a screen is so like a photograph that JPEG is many times smaller.
const largestPNG = 600 << 10

// Picture is an encoded screenshot.
type Picture struct {
	MIME string
	Data []byte
	Size image.Point
	Area image.Rectangle // the part of the screen that it shows
}

// Fill returns the largest size of the same shape within Budget.
func Fill(size image.Point) image.Point {
	if size.X*Budget.Y >= size.Y*Budget.X {
		return image.Pt(Budget.X, max(1, (size.Y*Budget.X+size.X/2)/size.X))
	}
	return image.Pt(max(1, (size.X*Budget.Y+size.Y/2)/size.Y), Budget.Y)
}

// Fit is Fill, but never enlarges.
func Fit(size image.Point) image.Point {
	if size.X <= Budget.X && size.Y <= Budget.Y {
		return size
	}
	return Fill(size)
}

// Encode scales a frame to size, and encodes it.
func Encode(frame desktop.Frame, size image.Point) *Picture {
	rgb := scale(frame, size)
	p := &Picture{MIME: "image/png", Size: size, Area: frame.Area}
	if !likePhotograph(rgb) {
		p.Data = encodePNG(rgb, size)
	}
	if p.Data == nil {
		p.MIME, p.Data = "image/jpeg", encodeJPEG(rgb, size)
	}
	return p
}

// likePhotograph saves a doomed try at PNG, where few pixels repeat the one before.
func likePhotograph(rgb []byte) bool {
	const stride = 3 * 101
	changes := 0
	for i := 0; i+6 <= len(rgb); i += stride {
		if [3]byte(rgb[i:]) != [3]byte(rgb[i+3:]) {
			changes++
		}
	}
	return changes*stride > largestPNG*3
}

var deflaters = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // a valid level
	return w
}}

// encodePNG returns nil once the file outgrows largestPNG. image/png would try
// five filters on each row, and use the slower deflate.
func encodePNG(rgb []byte, size image.Point) []byte {
	var packed bytes.Buffer
	deflater := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(deflater)
	deflater.Reset(&packed)
	const noFilter = 0
	stride := 3 * size.X
	for y := range size.Y {
		// Writes to a buffer cannot fail.
		_, _ = deflater.Write([]byte{noFilter})
		_, _ = deflater.Write(rgb[y*stride : (y+1)*stride])
		if packed.Len() > largestPNG {
			return nil
		}
	}
	_ = deflater.Close()

	const bitDepth, trueColour = 8, 2
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	file := append(make([]byte, 0, packed.Len()+64), "\x89PNG\r\n\x1a\n"...)
	file = appendChunk(file, "IHDR", append(header, bitDepth, trueColour, 0, 0, 0))
	file = appendChunk(file, "IDAT", packed.Bytes())
	return appendChunk(file, "IEND", nil)
}

func appendChunk(file []byte, name string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, name...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
