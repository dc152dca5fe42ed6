package picture

import (
	"bytes"
	"image"
	"image/draw"
	_ "image/png" // JPEG is registered by its encoder

	"reins/tools/desktop"
)

// mostPixels keeps a small file from unpacking into gigabytes.
const mostPixels = 40_000_000

// Import makes a PNG or a JPEG from elsewhere fit to send to any model. It
// returns nil for anything else. Its Area is in its own pixels, off every screen.
func Import(data []byte) *Picture {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width*size.Height > mostPixels || min(size.Width, size.Height) < 1 {
		return nil
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	flat := image.NewRGBA(image.Rect(0, 0, size.Width, size.Height))
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, decoded, decoded.Bounds().Min, draw.Over)
	for i := 0; i < len(flat.Pix); i += 4 {
		flat.Pix[i], flat.Pix[i+2] = flat.Pix[i+2], flat.Pix[i]
	}
	return Encode(desktop.Frame{Area: flat.Rect.Sub(flat.Rect.Max), Pix: flat.Pix}, Fit(flat.Rect.Size()))
}
