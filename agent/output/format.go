package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
)

// Format is a kind of file, by its extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// Write writes a whole table.
func (f Format) Write(w io.Writer, table Table) error {
	if f == XLSX {
		return writeWorkbook(w, table.lines())
	}
	var text bytes.Buffer
	for _, line := range table.lines() {
		text.Write(csvLine(line))
	}
	_, err := text.WriteTo(w)
	return err
}

// holdsOnly reports whether a file is as reins wrote it, with no rows but some of a table's.
func (f Format) holdsOnly(content []byte, table Table) bool {
	if f == XLSX {
		return workbookHoldsOnly(content, table.lines())
	}
	for _, cells := range table.lines() {
		line := csvLine(cells)
		if bytes.HasPrefix(line, content) {
			return true // a full disk may have cut the last line short
		}
		content = bytes.TrimPrefix(content, line)
	}
	return false
}

var negativeNumber = regexp.MustCompile(`^-\d[\d.,]*$`)

// csvLine puts an apostrophe before what a spreadsheet would take for a formula. Unlike encoding/csv, it
// also quotes semicolons and tabs, at which a spreadsheet may split a cell and so find a formula inside it.
func csvLine(cells []string) []byte {
	fields := make([]string, len(cells))
	for i, cell := range cells {
		start := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
		if strings.IndexAny(start, "=+-@＝＋－＠") == 0 && !negativeNumber.MatchString(cell) || strings.IndexAny(cell, "\t\r") == 0 {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, "\",;\t\r\n") || cell == "" && len(cells) == 1 {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		fields[i] = cell
	}
	return []byte(strings.Join(fields, ",") + "\n")
}

const (
	// application is named in a workbook's properties. A spreadsheet that saves the file puts its own name there.
	application = "reins"
	sheet       = "Sheet1"
	// textFormat is the built-in number format "@", under which a cell stays text also after it has been edited.
	textFormat  = 49
	columnWidth = 20
)

// writeWorkbook writes every cell as text, so that none is a formula, loses a leading zero or is rounded.
func writeWorkbook(w io.Writer, lines [][]string) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	if err := book.SetAppProps(&excelize.AppProperties{Application: application}); err != nil {
		return err
	}
	style, err := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err != nil {
		return err
	}
	stream, err := book.NewStreamWriter(sheet)
	if err != nil {
		return err
	}
	if err := stream.SetColWidth(1, len(lines[0]), columnWidth); err != nil {
		return err
	}
	for i, line := range lines {
		cells := make([]any, len(line))
		for column, text := range line {
			cells[column] = excelize.Cell{StyleID: style, Value: text}
		}
		if err := stream.SetRow(fmt.Sprint("A", i+1), cells); err != nil {
			return err
		}
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

func workbookHoldsOnly(content []byte, lines [][]string) bool {
	book, err := excelize.OpenReader(bytes.NewReader(content))
	if err != nil {
		return false
	}
	defer book.Close()
	properties, err := book.GetAppProps()
	if err != nil || properties.Application != application || book.SheetCount != 1 {
		return false
	}
	rows, err := book.GetRows(sheet)
	for _, row := range rows {
		found := printed(row)
		at := slices.IndexFunc(lines, func(line []string) bool { return printed(line) == found })
		if at < 0 {
			return false
		}
		lines = lines[at+1:]
	}
	return err == nil
}

// printed leaves out what a workbook does not give back: control characters, and empty cells at the end.
func printed(cells []string) string {
	visible := func(r rune) rune {
		if !unicode.IsGraphic(r) || r == unicode.ReplacementChar {
			return -1
		}
		return r
	}
	var text strings.Builder
	for _, cell := range cells {
		text.WriteString(strings.Map(visible, cell) + "\n")
	}
	return strings.TrimRight(text.String(), "\n")
}
