package mcp

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"io"
	"sync"
)

// pictureWriter keeps pictures from the SDK, which would scan each three times as it wraps a result in JSON.
// The SDK is handed a short stand-in, which Write replaces.
type pictureWriter struct {
	out io.Writer

	mu sync.Mutex
	// waiting has the pictures that are yet to be written, by their stand-ins in base64.
	waiting map[string][]byte
}

func newPictureWriter(out io.Writer) *pictureWriter {
	return &pictureWriter{out: out, waiting: map[string][]byte{}}
}

// standIn is random, so that no text in a result can be taken for it.
func (w *pictureWriter) standIn(picture []byte) []byte {
	standIn := []byte(rand.Text())
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting[base64.StdEncoding.EncodeToString(standIn)] = picture
	return standIn
}

// Write takes one whole message.
func (w *pictureWriter) Write(message []byte) (int, error) {
	if _, err := w.out.Write(w.withPicture(message)); err != nil {
		return 0, err
	}
	return len(message), nil
}

func (w *pictureWriter) withPicture(message []byte) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	for standIn, picture := range w.waiting {
		if before, after, found := bytes.Cut(message, []byte(standIn)); found {
			delete(w.waiting, standIn)
			whole := make([]byte, 0, len(message)+base64.StdEncoding.EncodedLen(len(picture)))
			return append(base64.StdEncoding.AppendEncode(append(whole, before...), picture), after...)
		}
	}
	return message
}

// Close leaves the output open, as it is the process's own.
func (w *pictureWriter) Close() error { return nil }
