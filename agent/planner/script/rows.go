package script

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/tools/document/xlsx"
)

// Table is the rows of a file, with an account of all in it that no row holds.
type Table struct {
	Values
	// Passed are the lines that are neither the header nor a row.
	Passed []PassedLine
	// Unused are the columns that the script has no mark for.
	Unused []string
	// Sheet names the sheet that was read, if the file is a workbook.
	Sheet string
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
	isHidden    = "hidden, or filtered out"
)

var errNoRows = errors.New("there are no rows")

// RowFormat settles what a file leaves open. Its zero value suits most files.
type RowFormat struct {
	// Encoding is that of a text file that is not UTF-8 and has no byte-order mark.
	Encoding string `json:"encoding,omitempty"`
	// Sheet is for a workbook in which several have the script's columns.
	Sheet string `json:"sheet,omitempty"`
}

// The options that a ChoiceError can call for.
const (
	EncodingOption = "encoding"
	SheetOption    = "sheet"
	SetOption      = "set"
)

// ChoiceError refuses a file that the person can have read by giving an option.
type ChoiceError struct {
	Option string
	// Problem and Cure make up the message. Cure speaks of the command line, so a page puts its own in its place.
	Problem, Cure string
}

func (e *ChoiceError) Error() string { return e.Problem + e.Cure }

func needsEncoding(format string, args ...any) error {
	return &ChoiceError{Option: EncodingOption, Problem: fmt.Sprintf(format, args...) + ": save the file as UTF-8, or ", Cure: "name its encoding, as in --encoding windows-1252"}
}

func needsSheet(format string, args ...any) error {
	return &ChoiceError{Option: SheetOption, Problem: fmt.Sprintf(format, args...) + ": ", Cure: "name one with --sheet"}
}

// Read reads a table in CSV, JSON or .xlsx, and keeps the columns that are used.
func (f RowFormat) Read(path string, columns Columns) (Table, error) {
	data, err := readLimited(path)
	if err != nil {
		return Table{}, err
	}
	table, err := f.Parse(data, columns)
	if err != nil && !errors.As(err, new(misspeltError)) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return table, err
}

// Parse is Read for a file's bytes.
func (f RowFormat) Parse(data []byte, columns Columns) (table Table, err error) {
	switch {
	case len(columns.Used) == 0:
		return table, errors.New("the script has no {{name}} for a column to fill")
	case len(data) > MaxBytes:
		return table, errTooLarge
	case xlsx.IsOfficeFile(data):
		table, err = workbookRows(data, f.Sheet, columns)
	default:
		table, err = f.textRows(data, columns)
	}
	if misspelt, inScript := errors.AsType[misspeltError](err); inScript {
		return table, misspelt // without the line of the table that met it
	}
	if err == nil && len(table.Rows) == 0 {
		err = errNoRows
	}
	return table, err
}

// decode returns a text file as UTF-8, and refuses bytes that are no text in its encoding.
func (f RowFormat) decode(data []byte) ([]byte, error) {
	name := cmp.Or(f.Encoding, "UTF-8")
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, needsEncoding("%q is no known encoding", name)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	// A decoder leaves U+FFFD for bytes that it cannot read. In a file that is sound UTF-8, it is the file's own.
	unreadable := "\x00\uFFFD"
	if named == unicode.UTF8 && utf8.Valid(data) {
		unreadable = "\x00"
	}
	if at := bytes.IndexAny(text, unreadable); at >= 0 {
		return nil, needsEncoding("line %d is not %s text, or holds a NUL", len(linesOf(text[:at])), name)
	}
	return text, nil
}

func linesOf(text []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
}

func (f RowFormat) textRows(data []byte, columns Columns) (table Table, err error) {
	if data, err = f.decode(data); err != nil {
		return table, err
	}
	lines := linesOf(data)
	if strings.HasPrefix(lines[0], "```") {
		return table, errors.New("line 1 is a Markdown fence: remove it, and the one at the end")
	}
	if plain, isJSON := withoutComments(data); isJSON {
		table, err = jsonRows(plain, columns)
		table.Passed = append(table.Passed, commentsIn(data, plain)...)
		return table, err
	}
	return csvRows(lines, columns)
}

func (t *Table) add(line int, row map[string]Text) error {
	if len(t.Rows) == MaxSteps {
		return fmt.Errorf("line %d: %w", line, errTooManyRows)
	}
	t.Rows, t.RowLines = append(t.Rows, row), append(t.RowLines, line)
	return nil
}
