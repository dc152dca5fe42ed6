package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// maxSheetBytes bounds the memory that a sheet takes. A small file can repeat one long text, or have a cell far to the right in each row.
	maxSheetBytes = 16 * MaxBytes
	bytesPerCell  = 16
)

var errSheetTooLarge = errors.New("the sheet has too many cells: copy the rows and columns that are needed into a new file")

// sheet is one sheet of a workbook, with its cells as they are shown.
type sheet struct {
	book *excelize.File
	name string
	// cells has the rows from the first to the last that is filled.
	cells [][]string
	// hidden has the numbers of the rows that are filtered out or hidden.
	hidden map[int]bool
	// unsolved says that the workbook's writer left its formulas for a spreadsheet application to calculate.
	unsolved bool
}

// readSheet reads at most the first maxRows rows.
func readSheet(book *excelize.File, name string, maxRows int) (*sheet, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	calculation, err := book.GetCalcProps()
	if err != nil {
		return nil, err
	}
	s := &sheet{book: book, name: name, hidden: map[int]bool{}, unsolved: calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad}
	for line, size := 1, 0; line <= maxRows && rows.Next(); line++ {
		hidden := rows.GetRowOpts().Hidden
		cells, err := rows.Columns()
		if err != nil {
			return nil, err
		}
		for _, cell := range cells {
			size += bytesPerCell + len(cell)
		}
		if size > maxSheetBytes {
			return nil, errSheetTooLarge
		}
		if len(cells) > 0 {
			s.cells = append(s.cells, make([][]string, line-len(s.cells))...)
			s.cells[line-1], s.hidden[line] = cells, hidden
		}
	}
	return s, rows.Error()
}

// cellsOf returns a row with at least width cells.
func (s *sheet) cellsOf(line, width int) []string {
	cells := s.cells[line-1]
	return append(cells, make([]string, max(0, width-len(cells)))...)
}

// repeatMergedCells gives each row under the header the value of a cell that is merged across it, as the file has that only in the first.
func (s *sheet) repeatMergedCells(h header) error {
	merged, err := s.book.GetMergeCells(s.name, true)
	if err != nil {
		return err
	}
	for _, area := range merged {
		column, top, startErr := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, bottom, endErr := excelize.CellNameToCoordinates(area.GetEndAxis())
		if err := errors.Join(startErr, endErr); err != nil {
			return err
		}
		if top <= h.index+1 || column > len(h.names) {
			continue
		}
		for line := top + 1; line <= min(bottom, len(s.cells)); line++ {
			if len(s.cells[line-1]) > 0 { // a row that has nothing else only makes the one above taller
				s.cells[line-1] = s.cellsOf(line, column)
				s.cells[line-1][column-1] = s.cellsOf(top, column)[column-1]
			}
		}
	}
	return nil
}

// value returns what a script gets from a cell that shows this text, and refuses a cell that has no value.
func (s *sheet) value(line, column int, shown string) (string, error) {
	trimmed := strings.TrimSpace(shown)
	if !s.unsolved && shown != "" && shown == trimmed && shown[0] != '#' {
		return shown, nil
	}
	cell, err := excelize.CoordinatesToCellName(column+1, line)
	if err != nil {
		return "", err
	}
	kind, kindErr := s.book.GetCellType(s.name, cell)
	formula, formulaErr := s.book.GetCellFormula(s.name, cell)
	switch err := errors.Join(kindErr, formulaErr); {
	case err != nil:
		return "", err
	case kind == excelize.CellTypeError:
		return "", fmt.Errorf("cell %s shows the error %s: mend it, or clear it", cell, shown)
	case formula != "" && (s.unsolved || shown == "" && !s.yieldsNoText(cell, kind)):
		return "", fmt.Errorf("cell %s has a formula that was never calculated: open the file in a spreadsheet application, recalculate, and save it", cell)
	case slices.Contains([]excelize.CellType{excelize.CellTypeUnset, excelize.CellTypeNumber}, kind):
		return trimmed, nil // number formats add spaces to line amounts up
	}
	return shown, nil
}

// yieldsNoText tells a formula whose result is empty text from one whose result is missing, as the file has both alike.
// A formula that the library cannot calculate is believed.
func (s *sheet) yieldsNoText(cell string, kind excelize.CellType) bool {
	if kind != excelize.CellTypeFormula {
		return false
	}
	result, err := s.book.CalcCellValue(s.name, cell)
	return err != nil || result == ""
}
