package script

import (
	"fmt"
	"slices"
)

// grid collects the rows under a header, whether they come from CSV or from a sheet.
type grid struct {
	Table
	// lines has the text of each line, for messages.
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

func newGrid(lines []string, h header, columns Columns) (*grid, error) {
	matched, err := h.check(columns)
	if err != nil {
		return nil, err
	}
	g := &grid{Table: Table{Unused: matched.unused}, lines: lines, header: h, used: map[string]int{}}
	for _, name := range matched.used {
		g.used[name] = slices.Index(h.names, name)
		g.hasSecrets = g.hasSecrets || slices.Contains(columns.Secret, name)
	}
	return g, nil
}

func (g *grid) pass(line int, why string) {
	passed := PassedLine{Line: line, Why: why}
	if !g.hasSecrets && why != isEmpty {
		passed.Text = g.lines[line-1]
	}
	g.Passed = append(g.Passed, passed)
}

// fault names a line, says what is wrong with it and how to mend that, and quotes it.
func (g *grid) fault(line int, problem, fix string) error {
	if g.hasSecrets {
		return fmt.Errorf("line %d %s: %s", line, problem, fix)
	}
	return fmt.Errorf("line %d %s (%s): %s", line, problem, excerpt(g.lines[line-1]), fix)
}

// passTitle passes over what stands above the header, unless it is a row that sorting a sheet has left there.
func (g *grid) passTitle(r record) error {
	h := g.header
	if r.line == h.index && len(h.names) > 1 && filled(r.cells) == len(h.names) {
		return g.fault(r.line, "looks like a row, but stands above the header", "move the header to the top or, if this is a title, put an empty line under it")
	}
	g.pass(r.line, isTitle)
	return nil
}

// namesColumns reports whether a record has the header's names, in any order.
func (g *grid) namesColumns(r record) bool {
	if !slices.Contains(g.header.names, foldAll(r.cells[:1])[0]) {
		return false
	}
	names := foldAll(r.cells[:len(g.header.names)])
	return slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(g.header.names)))
}

// passRepeatedHeader takes a record that names the columns. With one column it may be a row, and asRow says how to write one.
func (g *grid) passRepeatedHeader(r record, asRow string) error {
	names := g.header.names
	switch {
	case !slices.Equal(foldAll(r.cells[:len(names)]), names):
		return g.fault(r.line, "is a header with the columns in another order", "give all rows one order, and remove this line")
	case len(names) == 1:
		return g.fault(r.line, "could be the header again or a row", "remove it or, if it is a row, "+asRow)
	}
	g.pass(r.line, isHeaderToo)
	return nil
}

func (g *grid) takeRow(r record) error {
	row := make(map[string]Text, len(g.used))
	for name, index := range g.used {
		row[name] = Text(r.cells[index])
	}
	g.records = append(g.records, r)
	return g.add(r.line, row)
}

// finish returns the table, once it has all its rows.
func (g *grid) finish() (Table, error) {
	for index, name := range g.header.names {
		if name == "" && slices.ContainsFunc(g.records, func(r record) bool { return !isBlank(r.cells[index]) }) {
			g.Unused = append(g.Unused, fmt.Sprintf("column %d", index+1))
		}
	}
	return g.Table, g.checkMargins()
}
