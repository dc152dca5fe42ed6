package script

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// csvTable sorts each line of a file into the header, the rows, and the lines that are passed over.
type csvTable struct{ *grid }

func csvRows(lines []string, columns Columns) (Table, error) {
	if last := len(lines) - 1; lines[last] == "" {
		lines = lines[:last] // the file's last line break begins no line
	}
	g, err := newGrid(lines, findHeader(lines, columns), columns)
	if err != nil {
		return Table{}, err
	}
	t := &csvTable{g}
	if err := t.readTitles(); err != nil {
		return Table{}, err
	}
	if err := t.readRecords(); err != nil {
		return Table{}, err
	}
	return t.finish()
}

func (t *csvTable) readTitles() error {
	h := t.header
	for index, text := range t.lines[:h.index] {
		switch {
		case isBlank(strings.ReplaceAll(text, string(h.separator), "")):
			t.pass(index+1, isEmpty)
		case strings.HasPrefix(text, "# ") || isSpaced(text, h.separator) && !h.spaced:
			t.pass(index+1, isTitle) // its separators are a sentence's
		default:
			if err := t.passTitle(record{index + 1, h.cells(text)}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *csvTable) readRecords() error {
	// The lines down to the header are left empty, so that the rest keep their numbers.
	done := t.header.index + 1
	r := t.header.reader(strings.Repeat("\n", done) + strings.Join(t.lines[done:], "\n"))
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			t.passEmpty(done, len(t.lines))
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			if bad.Line != bad.StartLine || !strings.HasPrefix(t.lines[bad.Line-1], "# ") {
				return t.fault(bad.StartLine, `has a stray "`, `put such a value in quotes, and write each " in it twice`)
			}
			// A comment need not be sound CSV.
			t.passEmpty(done, bad.Line-1)
			t.pass(bad.Line, isComment)
			done = bad.Line
			continue
		} else if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		t.passEmpty(done, line-1)
		done = line
		for _, cell := range cells {
			done += strings.Count(cell, "\n")
		}
		if err := t.take(record{line, cells}, done > line); err != nil {
			return err
		}
	}
}

// passEmpty accounts for the lines after one and up to another, which the CSV reader has skipped.
func (t *csvTable) passEmpty(after, upTo int) {
	for line := after + 1; line <= upTo; line++ {
		t.pass(line, isEmpty)
	}
}

var (
	spacedComment = regexp.MustCompile(`^#+(\s|$)`)
	// A number after the # makes it an order's or a ticket's.
	bareComment = regexp.MustCompile(`^#[^\d\s]*(\s|$)`)
)

// take makes a record a row, passes it over, or refuses it.
func (t *csvTable) take(r record, spansLines bool) error {
	text, width := t.lines[r.line-1], len(t.header.names)
	fits := len(r.cells) >= width && len(withoutEmptyEnd(r.cells)) <= width
	switch {
	case filled(r.cells) == 0:
		t.pass(r.line, isEmpty)
	case spacedComment.MatchString(text) && (fits && (width == 1 || filled(r.cells) > 1) || spansLines):
		return t.fault(r.line, "could be a comment or a row", "remove it, or put its first value in quotes")
	case spacedComment.MatchString(text), !fits && len(r.cells) == 1 && bareComment.MatchString(text):
		t.pass(r.line, isComment)
	case !fits && strings.HasPrefix(text, "#"):
		return t.fault(r.line, fmt.Sprintf("has %d values for %d columns", len(r.cells), width), "give it a value for each or, if it is a comment, put a space after the #")
	case len(r.cells) < width:
		return t.fault(r.line, fmt.Sprintf("has %d values for %d columns", len(r.cells), width), fmt.Sprintf("add a %q for each empty value, or remove the line", t.header.separator))
	case !fits:
		return t.fault(r.line, fmt.Sprintf("has %d values for %d columns", len(withoutEmptyEnd(r.cells)), width),
			fmt.Sprintf("put a value that holds %q in quotes, or name each column in the header", t.header.separator))
	case t.namesColumns(r) && !t.isQuotedValue(r):
		return t.passRepeatedHeader(r, "write it in quotes and the header without")
	default:
		return t.takeRow(r)
	}
	return nil
}

// isQuotedValue reports whether quotes set a record of one column apart from a header that has none.
func (t *csvTable) isQuotedValue(r record) bool {
	return len(t.header.names) == 1 && strings.HasPrefix(t.lines[r.line-1], `"`) && !strings.HasPrefix(t.lines[t.header.index], `"`)
}
