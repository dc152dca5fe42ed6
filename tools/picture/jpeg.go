package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/jpeg"
	"runtime"
	"slices"
	"sync"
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

// encodeJPEG encodes a band on each core. image/jpeg gives every file the same
// tables, so the bands join into one file with a restart marker between them.
func encodeJPEG(rgb []byte, size image.Point) []byte {
	blocks := size.Add(image.Pt(blockSize-1, blockSize-1)).Div(blockSize)
	bandBlocks := (blocks.Y + runtime.GOMAXPROCS(0) - 1) / runtime.GOMAXPROCS(0)
	bands := slices.Collect(slices.Chunk(rgb, 3*size.X*blockSize*bandBlocks))
	var wg sync.WaitGroup
	for i, band := range bands {
		wg.Go(func() {
			var file bytes.Buffer
			_ = jpeg.Encode(&file, toYCbCr(band, size.X), &jpeg.Options{Quality: jpegQuality}) // fails only past 65,535 pixels a side
			bands[i] = file.Bytes()
		})
	}
	wg.Wait()

	first := bands[0]
	binary.BigEndian.PutUint16(first[segment(first, markerFrame)+5:], uint16(size.Y))
	scan := segment(first, markerScan)
	file := binary.BigEndian.AppendUint16(append(slices.Clone(first[:scan]), 0xff, markerBands, 0, 4), uint16(blocks.X*bandBlocks))
	file = append(file, first[scan:]...)
	for i, band := range bands[1:] {
		file[len(file)-1] = markerRestart + byte(i%8) // in place of markerEnd
		file = append(file, band[after(band, scan):]...)
	}
	file[len(file)-1] = markerEnd
	return file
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
