// Package xlsx opens workbooks, so that every part of reins shows their cells alike.
package xlsx

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/xuri/excelize/v2"
)

// maxUnpacked keeps a small file from unpacking into gigabytes.
const maxUnpacked = 256 << 20

// The bytes that each container begins with. Older Microsoft Office files, and newer ones that have a password, are compound files.
var (
	zipMark      = []byte("PK\x03\x04")
	compoundMark = []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
)

// IsOfficeFile reports whether a file begins as workbooks and other office documents do.
func IsOfficeFile(start []byte) bool {
	return bytes.HasPrefix(start, zipMark) || bytes.HasPrefix(start, compoundMark)
}

// Open reads a workbook. The caller closes it.
func Open(data []byte) (*excelize.File, error) {
	if bytes.HasPrefix(data, compoundMark) {
		return nil, errors.New("it has a password, or is an .xls file")
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		// With the two limits equal, nothing is unpacked to the disk.
		UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked,
		// The file leaves this format to the reader's system. The library's 01-02-27 could be three different days.
		ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as a workbook: %w", err)
	}
	if len(book.GetSheetList()) == 0 {
		return nil, errors.Join(errors.New("it is not an .xlsx workbook"), book.Close())
	}
	return book, nil
}
