package script

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	totalWords = `totals?|sum|summe|gesamt(summe)?|totale|totaal|合计|合計`
	rowWords   = `rows?|records?|entries|results?`
)

var (
	amount = regexp.MustCompile(`^[\s\p{Sc}(+-]*\d[\d\s\p{Z}.,'%)\p{Sc}]*$`)
	// totalLabel may also be a name or a value, so it counts only with more evidence.
	totalLabel = regexp.MustCompile(`(?i)^\W*((` + totalWords + `|average|count)\s*([:=(\d].*|(` + rowWords + `|count|amount|due|of|for)\b.*)?|\d+ (` + rowWords + `|lines|items)\b.*|end of (report|list|file|data))\W*$`)
	// summaryLabel is never a value.
	summaryLabel = regexp.MustCompile(`(?i)^\W*((grand total|sub[- ]?total|zwischensumme)s?\b.*|(` + totalWords + `)\W+\d+ (` + rowWords + `)\W*)$`)
)

// checkMargins refuses the units, totals and notes that frame a spreadsheet's
// data, as they would be entered like any other row.
func (g *grid) checkMargins() error {
	if len(g.records) < 2 {
		return nil
	}
	first, last := g.records[0], g.records[len(g.records)-1]
	above := g.records[:len(g.records)-1]
	if first.givesUnitsOf(g.records[1:]) {
		return g.fault(first.line, "looks like units", "remove it or, if it is a row, move it down")
	}
	sums := make([]float64, len(g.header.names))
	for i, r := range g.records {
		words := r.words()
		labelled := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !totalLabel.MatchString(word) })
		isLast, addsUp := i == len(above), i > 1 && r.hasAnyOf(sums)
		switch {
		case len(words) > 0 && len(words) <= 2 && summaryLabel.MatchString(words[0]):
			return g.fault(r.line, "looks like a total", "remove it or, if it is a row, give the table as JSON")
		case labelled && (isLast || addsUp), isLast && addsUp && len(words) == 0 && r.isEmptierThan(above):
			return g.fault(r.line, "looks like a total", "remove it or, if it is a row, move it up")
		}
		r.addTo(sums)
	}
	if filled(last.cells) == 1 && last.isEmptierThan(above) && g.followsEmptyLine(last) {
		return g.fault(last.line, "looks like a note under the table", "remove it or, if it is a row, remove the empty line above it")
	}
	return nil
}

func (g *grid) followsEmptyLine(r record) bool {
	return slices.Contains(g.Passed, PassedLine{Line: r.line - 1, Why: isEmpty})
}

// words returns the cells that are neither empty nor amounts.
func (r record) words() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return isBlank(cell) || amount.MatchString(cell) })
}

func (r record) isEmptierThan(others []record) bool {
	own := filled(r.cells)
	return !slices.ContainsFunc(others, func(other record) bool { return filled(other.cells) <= own })
}

// number is 0 for a cell that is no plain number. It serves only to recognise a sum.
func number(cell string) float64 {
	value, _ := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
	return value
}

func (r record) addTo(sums []float64) {
	for column := range sums {
		sums[column] += number(r.cells[column])
	}
}

func (r record) hasAnyOf(sums []float64) bool {
	for column, sum := range sums {
		if sum != 0 && math.Abs(number(r.cells[column])-sum) < 0.005 {
			return true
		}
	}
	return false
}

// givesUnitsOf reports whether r has only words, and only above columns of amounts.
func (r record) givesUnitsOf(below []record) bool {
	for column, cell := range r.cells {
		noAmount := func(other record) bool { return column >= len(other.cells) || !amount.MatchString(other.cells[column]) }
		if !isBlank(cell) && (strings.ContainsAny(cell, "0123456789") || slices.ContainsFunc(below, noAmount)) {
			return false
		}
	}
	return len(r.cells) > 1
}
