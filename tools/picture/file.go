package picture

import (
	"errors"
	_ "image/gif" // registers its decoder
	"net/http"
	"slices"

	_ "golang.org/x/image/webp" // registers its decoder
)

// Recognizes reports whether a file that begins with these bytes is a picture that Read takes.
func Recognizes(start []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(start))
}

// Read is Import for a file, whose reader must be told what is wrong with it.
func Read(data []byte) (*Picture, error) {
	if imported := Import(data); imported != nil {
		return imported, nil
	}
	return nil, errors.New("the picture is damaged, or has more than 40 million pixels")
}
