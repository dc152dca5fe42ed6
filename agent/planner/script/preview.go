package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reins/store/redact"
)

const (
	// maxListed is how many line numbers, or lines with their text, one list of a preview has.
	maxListed      = 20
	longestExcerpt = 60
)

// Preview says, a line at a time, what the script will get from the table and what it will not.
// set holds the values that are given for all rows.
func (t Table) Preview(s Script, set map[string]Text) []string {
	columns := s.Columns(set)
	p := preview{table: t, columns: columns, set: folded(set), defaults: s.Defaults()}
	p.secrets = redact.New(p.secretValues()...)
	var lines []string
	if t.Sheet != "" {
		lines = append(lines, "Sheet "+p.quote(t.Sheet))
	}
	lines = append(lines, p.row("First", 0))
	if len(t.Rows) > 1 {
		lines = append(lines, p.row("Last", len(t.Rows)-1))
	}
	lines = append(lines, p.passed()...)
	if len(t.Unused) > 0 {
		lines = append(lines, "Columns not used: "+strings.Join(t.Unused, ", "))
	}
	return append(lines, p.fallbacks()...)
}

type preview struct {
	table         Table
	columns       Columns
	set, defaults map[string]Text
	// secrets may stand inside other values too.
	secrets *redact.Redactor
}

func (p preview) secretValues() (secrets []string) {
	for _, name := range p.columns.Secret {
		secrets = append(secrets, string(p.set[name]))
		for _, row := range p.table.Rows {
			secrets = append(secrets, string(row[name]))
		}
	}
	return secrets
}

func (p preview) quote(text string) string { return excerpt(p.secrets.Text(text)) }

func (p preview) value(name string, value Text) string {
	if slices.Contains(p.columns.Secret, name) {
		return redact.Mark
	}
	return p.quote(string(value))
}

func (p preview) row(which string, index int) string {
	var values []string
	for _, name := range p.columns.Used {
		if value, has := p.table.Rows[index][name]; has {
			values = append(values, name+" "+p.value(name, value))
		}
	}
	return fmt.Sprintf("%s row, line %d: %s", which, p.table.RowLines[index], strings.Join(values, ", "))
}

func (p preview) passed() (lines []string) {
	var empty, rest []int
	for _, passed := range p.table.Passed {
		switch {
		case passed.Why == isEmpty:
			empty = append(empty, passed.Line)
		case len(lines) == maxListed:
			rest = append(rest, passed.Line)
		case passed.Text == "":
			lines = append(lines, fmt.Sprintf("Passed over, line %d (%s)", passed.Line, passed.Why))
		default:
			lines = append(lines, fmt.Sprintf("Passed over, line %d (%s): %s", passed.Line, passed.Why, p.quote(passed.Text)))
		}
	}
	if len(rest) > 0 {
		lines = append(lines, "Passed over likewise: "+lineList(rest))
	}
	if len(empty) > 0 {
		lines = append(lines, "Passed over as empty: "+lineList(empty))
	}
	return lines
}

// fallbacks names each value that does not come from the table.
func (p preview) fallbacks() (lines []string) {
	for _, name := range p.columns.Used {
		var without []int
		for i, row := range p.table.Rows {
			if _, has := row[name]; !has {
				without = append(without, p.table.RowLines[i])
			}
		}
		if len(without) == 0 || name == today {
			continue
		}
		source, where := "its default, "+p.value(name, p.defaults[name]), "in every row"
		if value, isSet := p.set[name]; isSet {
			source = "the value that was set, " + p.value(name, value)
		}
		if len(without) < len(p.table.Rows) {
			where = "on " + lineList(without)
		}
		lines = append(lines, fmt.Sprintf("{{%s}} takes %s, %s", name, source, where))
	}
	return lines
}

func lineList(lines []int) string {
	if len(lines) == 1 {
		return fmt.Sprintf("line %d", lines[0])
	}
	var numbers []string
	for _, line := range lines[:min(len(lines), maxListed)] {
		numbers = append(numbers, strconv.Itoa(line))
	}
	list := "lines " + strings.Join(numbers, ", ")
	if len(lines) > maxListed {
		list += fmt.Sprintf(" and %d more", len(lines)-maxListed)
	}
	return list
}

// excerpt quotes the start of text.
func excerpt(text string) string {
	short := fmt.Sprintf("%.*s", longestExcerpt, text)
	if len(short) < len(text) {
		short += "…"
	}
	return strconv.Quote(short)
}
