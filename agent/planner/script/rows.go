package script

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Table is the rows of a file, with an account of all in it that no row holds.
type Table struct {
	Values
	// Passed are the lines that are neither the header nor a row.
	Passed []PassedLine
	// Unused are the columns that the script has no mark for.
	Unused []string
}

// PassedLine is a line that was passed over.
type PassedLine struct {
	Line int
	Why  string
	// Text is empty if there is none, or if it might hold a secret.
	Text string
}

// The reasons to pass over a line.
const (
	isEmpty     = "empty"
	isTitle     = "above the header"
	isComment   = "a comment"
	isHeaderToo = "the header again"
)

var errNoRows = errors.New("there are no rows")

// ReadRows reads a table in CSV or JSON, and keeps the columns that are used.
func ReadRows(path string, columns Columns) (Table, error) {
	data, err := readLimited(path)
	if err != nil {
		return Table{}, err
	}
	table, err := ParseRows(data, columns)
	if err != nil {
		return table, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

// ParseRows is ReadRows for a file's bytes.
func ParseRows(data []byte, columns Columns) (table Table, err error) {
	if len(columns.Used) == 0 {
		return table, errors.New("the script has no {{name}} for a column to fill")
	}
	if data, err = decodeText(data); err != nil {
		return table, err
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return table, errors.New("this is a spreadsheet's own format: save it as CSV")
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	if at := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) || strings.Contains(line, "\x00") }); at >= 0 {
		return table, fmt.Errorf("line %d is not UTF-8 text, or holds a NUL: save the file as UTF-8", at+1)
	}
	if strings.HasPrefix(lines[0], "```") {
		return table, errors.New("line 1 is a Markdown fence: remove it, and the one at the end")
	}
	if plain, isJSON := withoutComments(data); isJSON {
		table, err = jsonRows(plain, columns)
		table.Passed = append(table.Passed, commentsIn(data, plain)...)
	} else {
		table, err = csvRows(lines, columns)
	}
	if err == nil && len(table.Rows) == 0 {
		err = errNoRows
	}
	return table, err
}

func (t *Table) add(line int, row map[string]Text) error {
	if len(t.Rows) == MaxSteps {
		return fmt.Errorf("line %d: %w", line, errTooManyRows)
	}
	t.Rows, t.RowLines = append(t.Rows, row), append(t.RowLines, line)
	return nil
}
