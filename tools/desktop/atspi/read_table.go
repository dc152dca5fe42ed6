package atspi

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reins/tools/desktop"
)

const (
	valueInterface = "org.a11y.atspi.Value"
	// rowBatch is how many rows are asked for at once.
	rowBatch = 50
	// thoroughCells is how many of a sheet's cells are read before its empty columns are given up.
	thoroughCells = 20_000
	// maxEmptyCells is how many are read past the last filled row before the rest is given up.
	maxEmptyCells = 20_000
)

// amount returns the number that a slider or the like stands at, or "".
func (w *walk) amount(p *part) string {
	var value float64
	if !isOneOf(p.Role, "slider", "progress bar", "level bar", "spin button") || !w.call(p.node, property, &value, valueInterface, "CurrentValue") {
		return ""
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

// scrollBars returns those that move a part: the nearest around it. Either may be nil.
func (p *part) scrollBars() (vertical, horizontal *part) {
	const reach = 3
	around := p.parent
	for i := 0; i < reach && around != nil && vertical == nil && horizontal == nil; i, around = i+1, around.parent {
		for _, bar := range around.children {
			switch {
			case bar.Role != roleScrollBar:
			case bar.state&stateVertical != 0 || bar.state&stateHorizontal == 0 && bar.Bounds.Dy() > bar.Bounds.Dx():
				vertical = bar
			default:
				horizontal = bar
			}
		}
	}
	return vertical, horizontal
}

// limit returns how far a scroll bar goes, or otherwise if there is none.
func (w *walk) limit(bar *part, otherwise int32) int32 {
	var most float64
	if bar == nil || !w.call(bar.node, property, &most, valueInterface, "MaximumValue") {
		return otherwise
	}
	return int32(most)
}

// tabbed makes a line of a row's cells, without the empty ones at its end.
func tabbed(cells []string) string {
	for i, text := range cells {
		if strings.ContainsAny(text, "\t\n") {
			cells[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
	}
	return strings.TrimRight(strings.Join(cells, "\t"), "\t")
}

// sheet reads a sheet from A1, a row to a line. It does not tell which cells are in use,
// but its scroll bars reach a screenful beyond the last of them.
func (r *reading) sheet(sheet *part) string {
	const rowsWithoutBar, columnsWithoutBar, spareColumns = 1000, 52, 2
	vertical, horizontal := sheet.scrollBars()
	rows, columns := r.limit(vertical, rowsWithoutBar), r.limit(horizontal, columnsWithoutBar)
	if vertical == nil || horizontal == nil {
		r.omit("Cells beyond %s were not read.", cell{rows - 1, columns - 1}.address())
	} else {
		columns += spareColumns - r.surplusColumns(sheet, horizontal)
	}
	read, askedInVain := r.options.Earlier[sheet.Ref], 0
	for from := int32(len(read.Lines)); from < rows && r.err() == nil; from += rowBatch {
		if read.Bytes > r.options.Enough+1 && askedInVain == 0 {
			r.More = true
			break
		}
		if askedInVain > maxEmptyCells {
			r.omit("Rows from %d on were not read, as many before them are empty.", from+1)
			break
		}
		if read.NarrowedAt == 0 && from*columns > thoroughCells && columns > read.Width+spareColumns {
			read.NarrowedAt, read.Narrowed = from, read.Width+spareColumns
		}
		width, filled := cmp.Or(read.Narrowed, columns), false
		for _, cells := range r.cellTexts(sheet.node, from, min(from+rowBatch, rows), width, r.allText) {
			filled = addRow(&read, cells) || filled
		}
		if askedInVain += rowBatch * int(width); filled {
			askedInVain = 0
		}
	}
	if read.NarrowedAt > 0 {
		r.omit("From row %d on, only the first %d columns were read, as the others are empty above.", read.NarrowedAt+1, read.Narrowed)
	}
	r.Rows[sheet.Ref] = read
	text := strings.Join(read.Lines, "\n")
	if r.More {
		return text
	}
	return strings.TrimRight(text, "\n")
}

func (r *reading) omit(format string, values ...any) {
	r.Omitted = strings.TrimSpace(r.Omitted + " " + fmt.Sprintf(format, values...))
}

// cellTexts returns the first columns of the rows from first up to, but without, end.
func (w *walk) cellTexts(table node, first, end, columns int32, text func(node) string) [][]string {
	return concurrentMap(numbers(first, end), func(row int32) [][]string {
		var cells []string
		for column := range columns {
			cells = append(cells, text(w.cellAt(table, cell{row, column})))
		}
		return [][]string{cells}
	})
}

func (w *walk) allText(n node) string { return w.textBetween(n, 0, -1) }

// addRow reports whether the row has any text.
func addRow(rows *desktop.Rows, cells []string) (filled bool) {
	for column, text := range cells {
		if text != "" {
			rows.Width, filled = max(rows.Width, int32(column)+1), true
		}
	}
	line := tabbed(cells)
	rows.Lines, rows.Bytes = append(rows.Lines, line), rows.Bytes+len(line)+1
	return filled
}

// surplusColumns returns by how many columns a sheet's scroll bar reaches too far: those in view, less the frozen ones, which it does not count.
func (w *walk) surplusColumns(sheet, bar *part) int32 {
	_, inView := w.linesInView(sheet.node)
	var position float64
	if len(inView) == 0 || !w.call(bar.node, property, &position, valueInterface, "CurrentValue") {
		return 0
	}
	frozen := max(0, inView[0].index-int32(position))
	return int32(len(inView)) - frozen
}

// table reads all the rows of a list or a table, after its headers.
func (r *reading) table(table *part) string {
	columns, rows := numbers(0, r.number(table.node, tableInterface, "NColumns")), r.number(table.node, tableInterface, "NRows")
	if len(columns) == 0 {
		return r.contents(table)
	}
	read := r.options.Earlier[table.Ref]
	for from := int32(len(read.Lines)); from < rows && r.err() == nil; from += rowBatch {
		if read.Bytes > r.options.Enough+1 {
			r.More = true
			break
		}
		for _, cells := range r.cellTexts(table.node, from, min(from+rowBatch, rows), int32(len(columns)), r.cellText) {
			addRow(&read, cells)
		}
	}
	r.Rows[table.Ref] = read
	lines := read.Lines
	if heading := tabbed(concurrentMap(columns, func(column int32) []string { return []string{r.name(r.header(table.node, column))} })); heading != "" {
		lines = slices.Concat([]string{heading}, lines)
	}
	return strings.Join(lines, "\n")
}

// cellText returns what a list's cell shows. GTK builds one of several, such as an icon and a name.
func (w *walk) cellText(n node) string {
	var texts []string
	for _, child := range w.children(n) {
		texts = append(texts, w.name(child))
	}
	texts = slices.Compact(slices.DeleteFunc(texts, func(text string) bool { return text == "" }))
	return cmp.Or(strings.Join(texts, " "), w.name(n))
}
