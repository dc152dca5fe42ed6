package script

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/store/config/yamldoc"
	"reins/tools/spelling"
)

// mostAbove is how many lines may stand above a table's header.
const mostAbove = 50

// Columns say what a script wants of a table.
type Columns struct {
	// Used are all the names that it has marks for, and Needed those that have no value from elsewhere.
	Used, Needed []string
}

// ReadRows reads a table in CSV or JSON, and keeps the columns that are used.
func ReadRows(path string, columns Columns) (rows Values, err error) {
	data, err := readLimited(path)
	if err != nil {
		return rows, err
	}
	if rows, err = ParseRows(data, columns); err != nil {
		return rows, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

// ParseRows is ReadRows for a file's bytes.
func ParseRows(data []byte, columns Columns) (rows Values, err error) {
	if len(columns.Used) == 0 {
		return rows, errors.New("the script has no {{name}} for a column to fill")
	}
	if data, err = decodeText(data); err != nil {
		return rows, err
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return rows, errors.New("this is a spreadsheet's own format: save it as CSV")
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	if at := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) || strings.Contains(line, "\x00") }); at >= 0 {
		return rows, fmt.Errorf("line %d is not UTF-8 text: save the file as UTF-8", at+1)
	}
	if plain, isJSON := yamldoc.JSON(data); isJSON || json.Valid([]byte(lines[0])) && strings.HasPrefix(lines[0], "{") {
		if isJSON {
			data = plain
		}
		rows, err = jsonRows(data, columns)
	} else {
		rows, err = csvRows(lines, columns)
	}
	if err == nil && len(rows.Rows) == 0 {
		err = errors.New("there are no rows")
	}
	return rows, err
}

func (v *Values) add(line int, row map[string]Text, columns Columns) error {
	for _, name := range columns.Needed {
		if _, has := row[name]; !has {
			return fmt.Errorf("line %d has no %q: %s", line, name, missingColumn(name, slices.Sorted(maps.Keys(row))))
		}
	}
	maps.DeleteFunc(row, func(name string, _ Text) bool { return !slices.Contains(columns.Used, name) })
	v.Rows, v.RowLines = append(v.Rows, row), append(v.RowLines, line)
	return nil
}

func missingColumn(name string, has []string) string {
	if nearest := spelling.Nearest(name, has); nearest != "" {
		return fmt.Sprintf("the nearest is %q", nearest)
	}
	return fmt.Sprintf("it has %.200q", strings.Join(has, ", "))
}

// jsonRows reads a list of objects, or one object to a line.
func jsonRows(data []byte, columns Columns) (rows Values, err error) {
	r := newJSONReader(data)
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		_, _ = r.Token() // it is that bracket
	}
	for err == nil && r.More() {
		var row map[string]Text
		line := r.line()
		if r.Decode(&row) != nil {
			return rows, fmt.Errorf(`line %d: a row is names with text or numbers, as in {"name": "Ada"}`, line)
		}
		if slices.ContainsFunc(slices.Collect(maps.Values(row)), func(value Text) bool { return value != "" }) {
			err = rows.add(line, folded(row), columns)
		}
	}
	return rows, err
}

// header is the line that names a table's columns.
type header struct {
	index     int
	separator rune
	names     []string
	// spaced says that a space follows each separator, and so is no part of a value.
	spaced bool
	known  int
}

func (h header) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = h.separator, -1, h.spaced
	return r
}

// findHeader takes the first line that names the most of the script's columns, and among those the widest.
func findHeader(lines []string, columns Columns) (best header) {
	for index, line := range lines[:min(len(lines), mostAbove)] {
		for _, separator := range ",;\t|" {
			h := header{index: index, separator: separator}
			count := strings.Count(line, string(separator))
			h.spaced = separator != '\t' && count > 0 && count == strings.Count(line, string(separator)+" ")
			cells, _ := h.reader(line).Read() // a title need not be sound CSV
			for _, cell := range cells {
				if h.names = append(h.names, Fold(cell)); slices.Contains(columns.Used, Fold(cell)) {
					h.known++
				}
			}
			if h.known > best.known || h.known == best.known && h.width() > best.width() {
				best = h
			}
		}
	}
	return best
}

func (h header) width() int { return filled(h.names) }

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func (h header) check(columns Columns) error {
	if h.width() == 0 {
		return errors.New("there are no rows")
	}
	for _, name := range columns.Used {
		at := slices.Index(h.names, name)
		if at < 0 && (h.known == 0 || slices.Contains(columns.Needed, name)) {
			return fmt.Errorf("line %d, the header, has no column %q: %s", h.index+1, name, missingColumn(name, h.names))
		} else if at >= 0 && slices.Contains(h.names[at+1:], name) {
			return fmt.Errorf("line %d, the header, has two columns named %q", h.index+1, name)
		}
	}
	return nil
}

func csvRows(lines []string, columns Columns) (rows Values, err error) {
	h := findHeader(lines, columns)
	if err := h.check(columns); err != nil {
		return rows, err
	}
	// The lines down to the header are left empty, so that the rest keep their numbers.
	r := h.reader(strings.Repeat("\n", h.index+1) + strings.Join(lines[h.index+1:], "\n"))
	var records []record
	for err == nil {
		cells, fault := r.Read()
		if errors.Is(fault, io.EOF) {
			return rows, checkMargins(records)
		} else if fault != nil {
			return rows, fmt.Errorf(`%w: put such a value in quotes, and write each " in it twice`, fault)
		}
		line, _ := r.FieldPos(0)
		var row map[string]Text
		if row, err = h.row(cells, lines[line-1]); err != nil {
			err = fmt.Errorf("line %d %w", line, err)
		} else if row != nil {
			records, err = append(records, record{line, cells}), rows.add(line, row, columns)
		}
	}
	return rows, err
}

// row returns nil for a line that is empty, a comment, or the header over again.
func (h header) row(cells []string, line string) (map[string]Text, error) {
	comment := strings.HasPrefix(line, "# ") || line == "#" || strings.HasPrefix(line, "#") && len(cells) < h.width()
	switch {
	case filled(cells) == 0, comment && len(cells) != len(h.names), slices.EqualFunc(cells, h.names, func(cell, name string) bool { return Fold(cell) == name }):
		return nil, nil
	case comment:
		return nil, errors.New("could be a comment or a row: remove it, or put its first value in quotes")
	case len(cells) > len(h.names) && filled(cells[len(h.names):]) > 0:
		return nil, fmt.Errorf("has %d values for %d columns: put a value that holds %q in quotes", len(cells), len(h.names), h.separator)
	case len(cells) < h.width():
		return nil, fmt.Errorf("has %d values for %d columns", len(cells), h.width())
	}
	row := map[string]Text{}
	for i, cell := range cells[:min(len(cells), len(h.names))] {
		row[h.names[i]] = Text(cell)
	}
	return row, nil
}
