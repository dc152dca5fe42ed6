package script

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"reins/tools/document/xlsx"
)

// workbookRows reads the named sheet of an .xlsx file or, with no name, the one that has the script's columns.
func workbookRows(data []byte, name string, columns Columns) (Table, error) {
	book, err := xlsx.Open(data)
	if err != nil {
		return Table{}, fmt.Errorf("%w: save it as .xlsx with no password, or as CSV", err)
	}
	defer book.Close()
	if name == "" {
		name, err = sheetWithColumns(book, columns)
	} else if index, _ := book.GetSheetIndex(name); index < 0 {
		err = needsSheet("there is no sheet %q among %q", name, book.GetSheetList())
	}
	if err != nil {
		return Table{}, err
	}
	table, err := sheetRows(book, name, columns)
	if err != nil {
		return table, fmt.Errorf("sheet %q: %w", name, err)
	}
	table.Sheet = name
	return table, nil
}

// sheetWithColumns returns the visible sheet whose header fits the script best. Which sheet was open at the last save is chance, and decides nothing.
func sheetWithColumns(book *excelize.File, columns Columns) (string, error) {
	var best []string
	mostKnown := 0
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		top, err := readSheet(book, name, maxAbove)
		if err != nil {
			return "", fmt.Errorf("sheet %q: %w", name, err)
		}
		switch known := top.findHeader(columns).known; {
		case known > mostKnown:
			best, mostKnown = []string{name}, known
		case known == mostKnown && len(top.cells) > 0:
			best = append(best, name)
		}
	}
	switch {
	case len(best) == 0:
		return "", errNoRows
	case len(best) > 1 && mostKnown > 0:
		return "", needsSheet("the sheets %q all have the script's columns", best)
	}
	return best[0], nil
}

func (s *sheet) findHeader(columns Columns) (best header) {
	for index, cells := range s.cells[:min(len(s.cells), maxAbove)] {
		best = best.orBetter(header{index: index}.withCells(cells, columns))
	}
	return best
}

// sheetTable sorts each row of a sheet into the header, the rows, and those that are passed over.
type sheetTable struct {
	*grid
	sheet *sheet
	// beside has the columns to the right of the header in which something stands.
	beside map[int]bool
	// size counts the bytes of the values that the script gets.
	size int
}

func sheetRows(book *excelize.File, name string, columns Columns) (Table, error) {
	s, err := readSheet(book, name, excelize.TotalRows)
	if err != nil {
		return Table{}, err
	}
	lines := make([]string, len(s.cells))
	for i, cells := range s.cells {
		lines[i] = strings.Join(withoutEmptyEnd(cells), ", ")
	}
	g, err := newGrid(lines, s.findHeader(columns), columns)
	if err != nil {
		return Table{}, err
	}
	if err := s.repeatMergedCells(g.header); err != nil {
		return Table{}, err
	}
	t := &sheetTable{grid: g, sheet: s, beside: map[int]bool{}}
	for line := 1; line <= len(lines); line++ {
		if err := t.take(line); err != nil {
			return Table{}, err
		}
	}
	for _, column := range slices.Sorted(maps.Keys(t.beside)) {
		t.Unused = append(t.Unused, fmt.Sprintf("column %d", column+1))
	}
	return t.finish()
}

// take makes a sheet's row a row of the table, passes it over, or refuses it.
func (t *sheetTable) take(line int) error {
	width := len(t.header.names)
	all := t.sheet.cellsOf(line, width)
	r := record{line, all[:width]}
	switch {
	case line == t.header.index+1:
		return nil
	case len(t.sheet.cells[line-1]) == 0:
		t.pass(line, isEmpty)
		return nil
	case line <= t.header.index:
		return t.passTitle(r)
	case t.sheet.hidden[line]:
		t.pass(line, isHidden)
		return nil
	}
	for column := width; column < len(all); column++ {
		if !isBlank(all[column]) {
			t.beside[column] = true
		}
	}
	if err := t.readValues(r); err != nil {
		return err
	}
	switch {
	case filled(r.cells) == 0:
		t.pass(line, isEmpty)
	case width > 1 && filled(r.cells) == 1 && spacedComment.MatchString(r.cells[0]):
		t.pass(line, isComment)
	case t.namesColumns(r):
		return t.passRepeatedHeader(r, "give the table a second column")
	default:
		return t.takeRow(r)
	}
	return nil
}

// readValues puts its value in each cell that the script uses.
func (t *sheetTable) readValues(r record) (err error) {
	for _, column := range slices.Sorted(maps.Values(t.used)) {
		var fault error
		r.cells[column], fault = t.sheet.value(r.line, column, r.cells[column])
		err = cmp.Or(err, fault)
		t.size += len(r.cells[column])
	}
	if t.size > MaxBytes {
		return fmt.Errorf("the values come to more than %d MiB: split the rows", MaxBytes>>20)
	}
	return err
}
