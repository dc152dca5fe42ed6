// Package output is the table that a script's output steps make. The log is its record, so a file
// is only a copy, which a later run can bring up to date whenever the last one ended.
package output

import (
	"slices"

	"reins/agent/planner/script"
	"reins/store"
)

// Table is a task's output.
type Table struct {
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// Row is what one output step gave.
type Row struct {
	// Row is that of the script's own table, or 0 if it has none.
	Row int `json:"row"`
	// Cells has a text for each column.
	Cells []string `json:"cells"`
}

// Of returns a task's output. Of a row that was done more than once, only the last attempt counts.
func Of(source script.Script, log []store.Step) Table {
	lastRun := map[int]int{}
	for _, step := range log {
		if step.Row > 0 {
			lastRun[step.Row] = step.Run
		}
	}
	return collect(source, log, func(step store.Step) bool {
		return step.Status == store.StepOK && (step.Row == 0 || step.Run == lastRun[step.Row])
	})
}

// Attempted returns every row that a task may ever have written to a file.
func Attempted(source script.Script, log []store.Step) Table {
	return collect(source, log, func(store.Step) bool { return true })
}

// collect has the script's columns, and then those that only an earlier form of the script had.
func collect(source script.Script, log []store.Step, counts func(store.Step) bool) Table {
	steps := slices.DeleteFunc(slices.Clone(log), func(step store.Step) bool { return step.Tool != script.Output || step.Position == 0 })
	cells := make([]script.Cells, len(steps))
	for i, step := range steps {
		cells[i] = script.CellsOf(step.Args)
	}
	table := Table{Columns: script.ColumnsOf(source.OutputColumns(), cells), Rows: []Row{}}
	places := placesOf(table.Columns)
	for i, step := range steps {
		if counts(step) {
			table.Rows = append(table.Rows, Row{Row: step.Row, Cells: places.arrange(cells[i])})
		}
	}
	return table
}

// Before returns the table without the output of a row and of those after it. With 0 it returns all.
func (t Table) Before(row int) Table {
	t.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(r Row) bool { return row > 0 && r.Row >= row })
	return t
}

// lines returns the header and the rows.
func (t Table) lines() [][]string {
	lines := [][]string{t.Columns}
	for _, row := range t.Rows {
		lines = append(lines, row.Cells)
	}
	return lines
}

// places has the index of each column, by its folded name.
type places map[string]int

func placesOf(columns []string) places {
	p := places{}
	for i, name := range columns {
		p[script.Fold(name)] = i
	}
	return p
}

func (p places) arrange(cells script.Cells) []string {
	texts := make([]string, len(p))
	for _, cell := range cells {
		texts[p[script.Fold(cell.Column)]] = cell.Text
	}
	return texts
}
