package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/jpeg"
	"slices"
)

const (
	jpegQuality = 80
	// blockSize is the side of a JPEG's smallest unit, with the colours at half size.
	blockSize = 16

	markerFrame   = 0xc0
	markerRestart = 0xd0
	markerEnd     = 0xd9
	markerScan    = 0xda
	markerBands   = 0xdd
)

// encodeJPEG relies on image/jpeg giving every file the same tables, so that
// the bands join into one file with a restart marker between them.
func encodeJPEG(bands []band, size image.Point) []byte {
	inParallel(len(bands), func(i int) {
		if bands[i].jpeg == nil {
			var file bytes.Buffer
			planes := toYCbCr(bands[i].rgb, size.X)
			_ = jpeg.Encode(&file, planes, &jpeg.Options{Quality: jpegQuality}) // fails only past 65,535 pixels a side
			bands[i].jpeg = file.Bytes()
		}
	})
	first := bands[0].jpeg
	scan := segment(first, markerScan)
	bandBlocks := (size.X + blockSize - 1) / blockSize * bandRows / blockSize
	head := binary.BigEndian.AppendUint16(append(slices.Clone(first[:scan]), 0xff, markerBands, 0, 4), uint16(bandBlocks))
	binary.BigEndian.PutUint16(head[segment(head, markerFrame)+5:], uint16(size.Y))
	parts := [][]byte{head, first[scan:after(first, scan)]}
	for i, b := range bands {
		// The next band's marker takes the place of this one's end.
		parts = append(parts, b.jpeg[after(first, scan):len(b.jpeg)-1], []byte{markerRestart + byte(i%8)})
	}
	parts[len(parts)-1][0] = markerEnd
	return slices.Concat(parts...)
}

// segment finds where a header's segment begins.
func segment(file []byte, marker byte) (at int) {
	for at = 2; file[at+1] != marker; {
		at = after(file, at)
	}
	return at
}

func after(file []byte, segment int) int {
	return segment + 2 + int(binary.BigEndian.Uint16(file[segment+2:]))
}

// toYCbCr keeps the colours at full size, and leaves their averaging to the encoder.
func toYCbCr(rgb []byte, width int) *image.YCbCr {
	picture := image.NewYCbCr(image.Rect(0, 0, width, len(rgb)/3/width), image.YCbCrSubsampleRatio444)
	for i := range picture.Y {
		picture.Y[i], picture.Cb[i], picture.Cr[i] = color.RGBToYCbCr(rgb[3*i], rgb[3*i+1], rgb[3*i+2])
	}
	return picture
}
