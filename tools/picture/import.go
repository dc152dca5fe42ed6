package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/png" // JPEG is registered by its encoder

	"reins/tools/desktop"
)

// The limits keep a small file from unpacking into gigabytes.
const (
	maxPixels      = 40_000_000
	maxPatchPixels = 1_000_000
)

func decode(data []byte, most int) (image.Image, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || min(size.Width, size.Height) < 1 {
		return nil, errors.New("it is not a PNG or a JPEG")
	}
	if size.Width*size.Height > most {
		return nil, fmt.Errorf("it has %dx%d pixels, and the limit is %d", size.Width, size.Height, most)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	return decoded, err
}

// Import makes a PNG or a JPEG from elsewhere fit to send to any model. It
// returns nil for anything else. Its Area is in its own pixels, off every screen.
func Import(data []byte) *Picture {
	decoded, err := decode(data, maxPixels)
	if err != nil {
		return nil
	}
	flat := image.NewRGBA(image.Rectangle{Min: decoded.Bounds().Size().Mul(-1)})
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, decoded, decoded.Bounds().Min, draw.Over)
	return Encode(desktop.FrameOf(flat), Fit(flat.Rect.Size()))
}

// ReadPatch readies a PNG or a JPEG to be looked for.
func ReadPatch(data []byte) (*Patch, error) {
	decoded, err := decode(data, maxPatchPixels)
	if err != nil {
		return nil, err
	}
	return NewPatch(decoded)
}
