package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// record is a table's row with all its cells, used or not.
type record struct {
	line  int
	cells []string
}

var (
	amount    = regexp.MustCompile(`^[\s\p{Sc}(+-]*\d[\d\s\p{Z}.,'%)\p{Sc}]*$`)
	totalWord = regexp.MustCompile(`(?i)^\s*((grand |sub-?)?totals?|sum|summe|gesamt|totale|合计|合計)\s*:?\s*$`)
)

// checkMargins refuses the rows of units and of totals that frame a spreadsheet's
// data, as they would be entered like any other.
func checkMargins(records []record) error {
	if len(records) < 2 {
		return nil
	}
	first, last := records[0], records[len(records)-1]
	if first.givesUnitsOf(records[1:]) {
		return fmt.Errorf("line %d looks like units: remove it or, if it is a row, move it down", first.line)
	}
	words := slices.DeleteFunc(slices.Clone(last.cells), func(cell string) bool { return strings.TrimSpace(cell) == "" || amount.MatchString(cell) })
	if len(words) == 1 && totalWord.MatchString(words[0]) {
		return fmt.Errorf("line %d looks like a total: remove it or, if it is a row, move it up", last.line)
	}
	return nil
}

// givesUnitsOf reports whether r has only words, and only above columns of amounts.
func (r record) givesUnitsOf(below []record) bool {
	for column, cell := range r.cells {
		noAmount := func(other record) bool { return column >= len(other.cells) || !amount.MatchString(other.cells[column]) }
		if strings.TrimSpace(cell) != "" && (strings.ContainsAny(cell, "0123456789") || slices.ContainsFunc(below, noAmount)) {
			return false
		}
	}
	return len(r.cells) > 1
}
