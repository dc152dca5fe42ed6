package script

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// csvTable sorts each line of a file into the header, the rows, and the lines that are passed over.
type csvTable struct {
	Table
	lines  []string
	header header
	// used has the index of each column that the script uses.
	used map[string]int
	// hasSecrets keeps the text of lines out of messages.
	hasSecrets bool
	records    []record
}

// record is a table's row with all its cells, used or not.
type record struct {
	line  int
	cells []string
}

func csvRows(lines []string, columns Columns) (Table, error) {
	if last := len(lines) - 1; lines[last] == "" {
		lines = lines[:last] // the file's last line break begins no line
	}
	t := &csvTable{lines: lines, header: findHeader(lines, columns), used: map[string]int{}}
	matched, err := t.header.check(columns)
	if err != nil {
		return Table{}, err
	}
	for _, name := range matched.used {
		t.used[name] = slices.Index(t.header.names, name)
		t.hasSecrets = t.hasSecrets || slices.Contains(columns.Secret, name)
	}
	if err := t.readTitles(); err != nil {
		return Table{}, err
	}
	if err := t.readRecords(); err != nil {
		return Table{}, err
	}
	t.Unused = slices.Concat(matched.unused, t.unnamedColumns())
	return t.Table, t.checkMargins()
}

func (t *csvTable) pass(line int, why string) {
	passed := PassedLine{Line: line, Why: why}
	if !t.hasSecrets && why != isEmpty {
		passed.Text = t.lines[line-1]
	}
	t.Passed = append(t.Passed, passed)
}

// fault names a line, says what is wrong with it and how to mend that, and quotes it.
func (t *csvTable) fault(line int, problem, fix string) error {
	if t.hasSecrets {
		return fmt.Errorf("line %d %s: %s", line, problem, fix)
	}
	return fmt.Errorf("line %d %s (%s): %s", line, problem, excerpt(t.lines[line-1]), fix)
}

// readTitles passes over what stands above the header. Sorting a sheet can leave rows there.
func (t *csvTable) readTitles() error {
	h := t.header
	for index, text := range t.lines[:h.index] {
		cells := h.cells(text)
		isProse := strings.HasPrefix(text, "# ") || isSpaced(text, h.separator) && !h.spaced
		switch {
		case isBlank(strings.ReplaceAll(text, string(h.separator), "")):
			t.pass(index+1, isEmpty)
		case index == h.index-1 && len(h.names) > 1 && filled(cells) == len(h.names) && !isProse:
			return t.fault(index+1, "looks like a row, but stands above the header", "move the header to the top or, if this is a title, put an empty line under it")
		default:
			t.pass(index+1, isTitle)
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
	case t.namesColumns(r):
		return t.takeRepeatedHeader(r)
	default:
		return t.takeRow(r)
	}
	return nil
}

// namesColumns reports whether a record has the header's names, in any order.
func (t *csvTable) namesColumns(r record) bool {
	if !slices.Contains(t.header.names, foldAll(r.cells[:1])[0]) {
		return false
	}
	names := foldAll(r.cells[:len(t.header.names)])
	return slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(t.header.names)))
}

func (t *csvTable) takeRepeatedHeader(r record) error {
	h := t.header
	isQuoted := func(line int) bool { return strings.HasPrefix(t.lines[line-1], `"`) }
	switch {
	case !slices.Equal(foldAll(r.cells[:len(h.names)]), h.names):
		return t.fault(r.line, "is a header with the columns in another order", "give all rows one order, and remove this line")
	case len(h.names) > 1:
		t.pass(r.line, isHeaderToo)
		return nil
	case isQuoted(r.line) && !isQuoted(h.index+1):
		return t.takeRow(r)
	}
	return t.fault(r.line, "could be the header again or a row", "remove it or, if it is a row, write it in quotes and the header without")
}

func (t *csvTable) takeRow(r record) error {
	row := make(map[string]Text, len(t.used))
	for name, index := range t.used {
		row[name] = Text(r.cells[index])
	}
	t.records = append(t.records, r)
	return t.add(r.line, row)
}

// unnamedColumns lists those that have values but no name.
func (t *csvTable) unnamedColumns() (names []string) {
	for index, name := range t.header.names {
		if name == "" && slices.ContainsFunc(t.records, func(r record) bool { return !isBlank(r.cells[index]) }) {
			names = append(names, fmt.Sprintf("column %d", index+1))
		}
	}
	return names
}
