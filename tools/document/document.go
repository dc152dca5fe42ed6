// Package document gives the text of files that are not plain text: PDFs,
// workbooks, letters and slides.
package document

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"reins/tools"
	"reins/tools/document/xlsx"
)

// MaxBytes is the size of the largest document that is read.
const MaxBytes = 64 << 20

// ErrTooLarge refuses a document beyond MaxBytes.
var ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)

// pdfMark is what a PDF begins with.
var pdfMark = []byte("%PDF-")

// reader gives the text of one kind of document.
type reader func(c *converter, ctx context.Context, extension string, data []byte) (string, error)

var officeReaders = map[string]reader{
	".xlsx": (*converter).workbook, ".xlsm": (*converter).workbook,
	".ods": (*converter).otherSpreadsheet, ".xls": (*converter).otherSpreadsheet,
	".docx": (*converter).letter, ".odt": (*converter).letter, ".doc": (*converter).letter,
	".pptx": (*converter).slides, ".odp": (*converter).slides, ".ppt": (*converter).slides,
}

// readerOf returns nil for a file that is no document, such as a CSV that was saved as .xls.
func readerOf(extension string, start []byte) reader {
	switch {
	case bytes.HasPrefix(start, pdfMark):
		return (*converter).pdf
	case xlsx.IsOfficeFile(start):
		return officeReaders[extension]
	}
	return nil
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Recognizes reports whether Text can read a file of this name that begins with these bytes.
func Recognizes(name string, start []byte) bool { return readerOf(extensionOf(name), start) != nil }

// latest is the last document that a run has read, so that asking for its next page converts nothing.
type latest struct {
	mu        sync.Mutex
	converter converter
	digest    [sha256.Size]byte
	text      string
}

var latestOfRun tools.PerRun[latest]

// Text returns a document's text. The name serves only to tell its kind.
func Text(ctx context.Context, env *tools.Env, name string, data []byte) (string, error) {
	extension := extensionOf(name)
	read := readerOf(extension, data)
	switch {
	case read == nil:
		return "", errors.New("it is neither a PDF nor an office document")
	case len(data) > MaxBytes:
		return "", ErrTooLarge
	}
	last := latestOfRun.Of(env.Resources)
	last.mu.Lock()
	defer last.mu.Unlock()
	digest := sha256.Sum256(data)
	if digest == last.digest {
		return last.text, nil
	}
	last.converter.resources = env.Resources
	text, err := read(&last.converter, ctx, extension, data)
	if err != nil {
		return "", err
	}
	last.digest, last.text = digest, text
	return text, nil
}
