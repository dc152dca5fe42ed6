package atspi

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
)

const tableInterface = "org.a11y.atspi.Table"

// isSheet tells a spreadsheet's grid, which has billions of cells, from a list.
func isSheet(role string, state uint32) bool {
	return role == "table" && state&stateManages != 0 && state&stateEditable != 0
}

// cell is a place in a table, counted from 0.
type cell struct{ row, column int32 }

// address is the cell's name in a sheet, such as B7.
func (c cell) address() string {
	letters := ""
	for n := c.column + 1; n > 0; n = (n - 1) / 26 {
		letters = string('A'+(n-1)%26) + letters
	}
	return fmt.Sprint(letters, c.row+1)
}

var addressPattern = regexp.MustCompile(`\b([A-Z]{1,3})([1-9]\d{0,7})\b`)

// nameTheNameBox gives its usual name to the field that shows a sheet's current address, as LibreOffice gives it none.
func nameTheNameBox(listed []*part) {
	sheet := slices.IndexFunc(listed, func(p *part) bool { return isSheet(p.Role, p.state) })
	for _, p := range listed[:max(sheet, 0)] {
		if p.Role == desktop.RoleField && p.Name == "" && addressPattern.MatchString(p.Value) {
			p.Name = "Name Box"
		}
	}
}

func parseAddress(name string) (c cell, ok bool) {
	found := addressPattern.FindStringSubmatch(name)
	if found == nil {
		return c, false
	}
	for _, letter := range found[1] {
		c.column = c.column*26 + letter - 'A' + 1
	}
	row, _ := strconv.ParseInt(found[2], 10, 32) // the pattern admits no other
	return cell{int32(row) - 1, c.column - 1}, true
}

// cellRef names a sheet's cell by its address, as it is a new node each time that it is asked for.
func cellRef(sheet node, c cell) string { return sheet.ref() + "#" + c.address() }

// nodeOf returns the node that a desktop.Element's Ref names.
func (w *walk) nodeOf(ref string) node {
	ref, address, _ := strings.Cut(ref, "#")
	sender, path, _ := strings.Cut(ref, "/")
	n := node{sender, dbus.ObjectPath("/" + path)}
	if c, ok := parseAddress(address); ok {
		return w.cellAt(n, c)
	}
	return n
}

func (w *walk) cellAt(table node, c cell) (n node) {
	w.call(table, tableInterface+".GetAccessibleAt", &n, c.row, c.column)
	return n
}

func (w *walk) header(table node, column int32) (n node) {
	w.call(table, tableInterface+".GetColumnHeader", &n, column)
	return n
}

func (w *walk) nodeAt(parent node, at image.Point) (n node) {
	w.call(parent, component+".GetAccessibleAtPoint", &n, int32(at.X), int32(at.Y), screenCoordinates)
	return n
}

// line is a row or a column of a sheet, with the bounds of its first cell in view.
type line struct {
	index  int32
	bounds image.Rectangle
}

// linesInView returns the rows and the columns that a sheet shows.
func (w *walk) linesInView(sheet node) (rows, columns []line) {
	// A filter may hide many rows between two that show.
	const maxLines = 3000
	view := w.bounds(sheet).Inset(2)
	// The address is taken from the name, as a cell's index overflows.
	first, found := parseAddress(w.name(w.nodeAt(sheet, view.Min)))
	last, foundLast := parseAddress(w.name(w.nodeAt(sheet, view.Max)))
	if !found || !foundLast {
		return nil, nil
	}
	shown := func(from, to int32, place func(int32) cell) []line {
		return concurrentMap(numbers(min(from, to), min(max(from, to)+1, min(from, to)+maxLines)), func(index int32) []line {
			bounds := w.bounds(w.cellAt(sheet, place(index)))
			if bounds.Empty() {
				return nil
			}
			return []line{{index, bounds}}
		})
	}
	rows = shown(first.row, last.row, func(row int32) cell { return cell{row, last.column} })
	columns = shown(first.column, last.column, func(column int32) cell { return cell{last.row, column} })
	return rows, columns
}

func abs(n int32) int32 { return max(n, -n) }

// currentCell finds the cell that has a sheet's cursor, if it is in view. A sheet does
// not tell which that is, so the cells are asked: first those around the last one.
func (w *walk) currentCell(sheet node, last cell) (current cell, ok bool) {
	focused := func(c cell) []cell {
		if c.row < 0 || c.column < 0 || w.state(w.cellAt(sheet, c))&stateFocused == 0 {
			return nil
		}
		return []cell{c}
	}
	found := focused(last)
	if found == nil {
		found = concurrentMap([]cell{
			{last.row + 1, last.column}, {last.row, last.column + 1}, {last.row - 1, last.column}, {last.row, last.column - 1}, {last.row + 1, 0}, {0, 0},
		}, focused)
	}
	if found == nil {
		rows, columns := w.linesInView(sheet)
		// Most ways of moving far keep the column.
		slices.SortStableFunc(columns, func(a, b line) int { return int(abs(a.index-last.column) - abs(b.index-last.column)) })
		for i := 0; found == nil && i < len(columns); i++ {
			found = concurrentMap(rows, func(row line) []cell { return focused(cell{row.index, columns[i].index}) })
		}
	}
	if found == nil {
		return cell{}, false
	}
	return found[0], true
}
