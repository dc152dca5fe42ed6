package script

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"reins/tools/spelling"
)

// Columns say what a script wants of a table. All names are folded.
type Columns struct {
	// Used are all the names that the script has marks for.
	Used []string
	// Needed have no value from elsewhere, and Set have been given one for this run.
	// The rest of Used have a default.
	Needed, Set []string
	// Secret are never shown.
	Secret []string
	// misspelt has, for each of Needed that is nearly the name of a kept value, the step that keeps that.
	misspelt map[string]Step
}

// misspeltError is a fault of the script, which shows as a column that its table lacks.
type misspeltError struct {
	name   string
	keeper Step
}

func (e misspeltError) Error() string {
	return fmt.Sprintf(`the script has {{%s}}, but its %s has "as: %s", and no column fills it either: spell the two alike`, e.name, e.keeper.place(), e.keeper.As)
}

// misspelt returns, for each of the names that is not declared and is nearly a kept one, a step that keeps that.
func (s Script) misspelt(names []string) map[string]Step {
	keepers, declared := map[string]Step{}, s.Declared()
	for _, step := range s.All() {
		for _, name := range names {
			if step.As != "" && !slices.Contains(declared, name) && spelling.Nearest(name, []string{step.As}) != "" {
				keepers[name] = step
			}
		}
	}
	return keepers
}

// passwordName finds the columns that are kept off the screen although the script does not call them secrets.
var passwordName = regexp.MustCompile(`pass(word|wort|phrase|code)|passwd|secret|token|api.?key|\bpin\b`)

// Columns returns what the script wants of a table, given the values that are set for all rows.
func (s Script) Columns(set map[string]Text) Columns {
	columns := Columns{Used: s.Names()}
	set, defaults := folded(set), s.Defaults()
	for _, name := range columns.Used {
		_, isSet := set[name]
		_, hasDefault := defaults[name]
		if isSet {
			columns.Set = append(columns.Set, name)
		} else if !hasDefault {
			columns.Needed = append(columns.Needed, name)
		}
		if s.IsSecret(name) || passwordName.MatchString(name) {
			columns.Secret = append(columns.Secret, name)
		}
	}
	columns.misspelt = s.misspelt(columns.Needed)
	return columns
}

// match is how the names of a header, or of one JSON row, meet the script's.
type match struct {
	// used are folded, and unused are as they were written.
	used, unused []string
	// needed and defaulted are the script's names that have no column.
	needed, defaulted []string
}

// match refuses names that leave in doubt which column fills a mark.
// Its error goes on from words such as "line 3 ".
func (c Columns) match(names []string) (m match, err error) {
	found := make(map[string]bool, len(c.Used))
	for _, name := range c.Used {
		found[name] = false
	}
	for _, written := range names {
		name := Fold(written)
		twice, used := found[name]
		switch {
		case twice:
			return m, fmt.Errorf("has two columns named %q: rename or remove one", name)
		case used:
			found[name] = true
			m.used = append(m.used, name)
		case name != "":
			m.unused = append(m.unused, strings.TrimSpace(written))
		}
	}
	for _, name := range c.Used {
		switch {
		case found[name] || slices.Contains(c.Set, name):
		case slices.Contains(c.Needed, name):
			m.needed = append(m.needed, name)
		default:
			m.defaulted = append(m.defaulted, name)
		}
	}
	for _, name := range m.needed {
		if keeper, found := c.misspelt[name]; found && m.nearest(name) == "" {
			return m, misspeltError{name: name, keeper: keeper}
		}
	}
	return m, m.checkDefaults()
}

// checkDefaults keeps a misnamed column from giving its rows the default.
func (m match) checkDefaults() error {
	for _, name := range m.defaulted {
		if column := m.nearest(name); column != "" {
			return &ChoiceError{Option: SetOption, Cure: "give the value with --set " + setExample(name),
				Problem: fmt.Sprintf("has %q but no %q, so {{%[2]s}} would take its default: rename the column to %[2]q or, if it is something else, ", column, name)}
		}
	}
	return nil
}

// nearest returns the first unused column that resembles a name, or "".
func (m match) nearest(name string) string {
	for _, column := range m.unused {
		if spelling.Resembles(name, column) {
			return column
		}
	}
	return ""
}

func setExample(name string) string {
	if strings.Contains(name, " ") {
		return fmt.Sprintf(`"%s=VALUE"`, name)
	}
	return name + "=VALUE"
}

// missing ends a message about a name that has no column.
func (m match) missing(name string) string {
	if column := m.nearest(name); column != "" {
		return fmt.Sprintf("the nearest is %q", column)
	}
	return fmt.Sprintf("it has %.200q", strings.Join(slices.Concat(m.used, m.unused), ", "))
}

// matcher matches rows that each have names of their own. Most have the same, so it remembers.
type matcher struct {
	columns Columns
	known   map[string]match
}

func newMatcher(columns Columns) matcher { return matcher{columns: columns, known: map[string]match{}} }

func (m matcher) match(names []string) (match, error) {
	key := strings.Join(names, "\x00")
	if found, known := m.known[key]; known {
		return found, nil
	}
	found, err := m.columns.match(names)
	if err != nil {
		return found, err
	}
	if len(found.used) == 0 && len(found.unused) > 0 && len(found.defaulted) > 0 {
		return found, fmt.Errorf("has no %q, nor any other name that the script uses: %s", found.defaulted[0], found.missing(found.defaulted[0]))
	}
	m.known[key] = found
	return found, nil
}

// CheckRows refuses rows whose names would give a mark the wrong value, as reading a table's file does.
func CheckRows(s Script, v Values) error {
	if len(v.Rows) == 0 {
		return nil
	}
	rows := newMatcher(s.Columns(v.Set))
	for i, row := range v.Rows {
		if _, err := rows.match(slices.Sorted(maps.Keys(row))); err != nil {
			return fmt.Errorf("row %d %w", i+1, err)
		}
	}
	return nil
}
