package conversation

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"

	"reins/tools/picture"
)

// Image is a picture in a history. An SDK is handed a short placeholder for it,
// and the transport puts the picture in its place: the SDKs would encode and
// scan every screenshot of the history again, several times, for each request.
type Image struct {
	MIME        string
	placeholder []byte
	encoded     []byte // in base64
}

// placeholderPrefix begins each placeholder. Its length is a multiple of 3, so that it
// reads the same in base64 whatever follows.
var placeholderPrefix = []byte(rand.Text()[:18])

// newImage encodes a picture, once.
func newImage(p *picture.Picture, pngOnly bool) *Image {
	mime, data := p.MIME, p.Data
	if pngOnly && mime != "image/png" {
		converted, err := toPNG(data)
		if err != nil {
			return nil
		}
		mime, data = "image/png", converted
	}
	return &Image{MIME: mime, placeholder: slices.Concat(placeholderPrefix, []byte(rand.Text()[:12])), encoded: base64.StdEncoding.AppendEncode(nil, data)}
}

func toPNG(data []byte) ([]byte, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	// The encoder would write a JPEG's colours with 16 bits each.
	plain := image.NewRGBA(decoded.Bounds())
	draw.Draw(plain, plain.Rect, decoded, plain.Rect.Min, draw.Src)
	var converted bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&converted, plain)
	return converted.Bytes(), err
}

// Bytes is for an SDK that wants the picture's bytes.
func (i *Image) Bytes() []byte { return i.placeholder }

// Base64 is for one that wants them encoded.
func (i *Image) Base64() string { return base64.StdEncoding.EncodeToString(i.placeholder) }

// URL is for one that wants a data URL.
func (i *Image) URL() string { return "data:" + i.MIME + ";base64," + i.Base64() }
