package script

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// maxAbove is how many lines may stand above a table's header.
const maxAbove = 50

// header is the line that names a table's columns.
type header struct {
	index     int
	separator rune
	// spaced says that a space follows each separator, and so is no part of a value.
	spaced bool
	// written are its cells up to the last that is filled, and names are the same, folded.
	written, names []string
	// known counts the names that the script uses.
	known int
}

func (h header) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = h.separator, -1, h.spaced
	return r
}

// cells splits one line, and returns what it can of one that is not sound CSV, such as a title.
func (h header) cells(line string) []string {
	cells, _ := h.reader(line).Read()
	return cells
}

func findHeader(lines []string, columns Columns) (best header) {
	for index, line := range lines[:min(len(lines), maxAbove)] {
		for _, separator := range ",;\t|" {
			h := header{index: index, separator: separator, spaced: isSpaced(line, separator)}
			best = best.orBetter(h.withCells(h.cells(line), columns))
		}
	}
	return best
}

func (h header) withCells(cells []string, columns Columns) header {
	h.written = withoutEmptyEnd(cells)
	h.names = foldAll(h.written)
	for _, name := range columns.Used {
		if slices.Contains(h.names, name) {
			h.known++
		}
	}
	return h
}

// orBetter prefers a later line only if it names more of the script's columns, or as many and is wider.
func (h header) orBetter(later header) header {
	if later.known > h.known || later.known == h.known && filled(later.names) > filled(h.names) {
		return later
	}
	return h
}

func isSpaced(line string, separator rune) bool {
	count := strings.Count(line, string(separator))
	return separator != '\t' && count > 0 && count == strings.Count(line, string(separator)+" ")
}

func foldAll(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = Fold(strings.TrimPrefix(cell, "\uFEFF")) // files that were joined keep their byte-order marks
	}
	return names
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if !isBlank(cell) {
			count++
		}
	}
	return count
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && isBlank(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// check refuses a header that does not say where each of the script's values comes from.
func (h header) check(columns Columns) (match, error) {
	if len(h.names) == 0 {
		return match{}, errNoRows
	}
	m, err := columns.match(h.written)
	if err != nil {
		return m, fmt.Errorf("line %d, the header, %w", h.index+1, err)
	}
	lacking := m.needed
	if h.known == 0 {
		lacking = slices.Concat(m.needed, m.defaulted, columns.Used)
	}
	switch {
	case len(lacking) == 0:
		return m, nil
	case h.known == 0 && len(columns.Secret) > 0:
		// The line may be a row, so it is not quoted.
		return m, fmt.Errorf("line %d, the header, has no column %q: begin the file with a line that names its columns", h.index+1, lacking[0])
	}
	return m, fmt.Errorf("line %d, the header, has no column %q: %s", h.index+1, lacking[0], m.missing(lacking[0]))
}
