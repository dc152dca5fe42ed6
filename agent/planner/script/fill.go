package script

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"reins/store/jsontext"
	"reins/tools/spelling"
)

// filler puts one set of values into steps.
type filler struct {
	script Script
	values map[string]Text
	// later are the names whose values are known only during the run.
	later map[string]bool
	// refusesEmpty says that a value may not leave a step without the name of what it looks for.
	refusesEmpty bool
}

// newFiller returns nil for a script that takes no values.
func newFiller(s Script, o Options) (*filler, error) {
	if !s.TakesValues(o.Values) {
		return nil, nil
	}
	f := &filler{script: s, values: s.Defaults(), later: s.keptNames(), refusesEmpty: s.UsesLanguage()}
	known := append(s.Names(), s.Declared()...)
	for name, value := range folded(o.Set) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("a value is set for %q, which the script does not take: %s", name, spelling.Hint(name, known))
		}
		f.values[name] = value
	}
	for _, name := range o.Later {
		_, isKnown := f.values[name]
		f.later[name] = f.later[name] || !isKnown && (len(o.Rows) == 0 || !hasKey(folded(o.Rows[0]), name))
	}
	return f, nil
}

func hasKey[V any](values map[string]V, key string) bool {
	_, found := values[key]
	return found
}

func (f *filler) with(row map[string]Text) *filler {
	inRow := *f
	inRow.values = maps.Clone(f.values)
	maps.Copy(inRow.values, folded(row))
	return &inRow
}

// fill keeps a value text wherever it goes: it is escaped in a URL and in a pattern, and refused in a command.
func (f *filler) fill(tool string, args json.RawMessage, later func(name string) (string, error)) (_ json.RawMessage, err error) {
	var risky struct{ Command, URL string }
	_ = json.Unmarshal(args, &risky) // the tool's own check finds what is wrong
	filled := jsontext.Change(args, func(field, text string) string {
		into := destination{tool: tool, field: Fold(field)}
		into.isCommand = tool == "shell" && into.field == "command" && text == risky.Command
		into.isURL = tool != Output && into.field == "url" && text == risky.URL
		filled, fault := f.fillText(text, into, later)
		if mark.MatchString(field) {
			fault = fmt.Errorf("%s stands in the place of a name, and only values are filled in", field)
		}
		if fault != nil {
			err = fault
		}
		return filled
	})
	return filled, err
}

// destination is the argument that a value goes into.
type destination struct {
	tool, field      string
	isCommand, isURL bool
}

func (d destination) isInCondition() bool {
	return slices.Contains([]string{"wait", If, Repeat, Expect}, d.tool)
}

// namesTarget reports whether the argument says what to look for. An empty one counts as left out, and so would match anything.
func (d destination) namesTarget() bool {
	hasOwnNames := slices.Contains([]string{"shell", "launch", "mcp", Output}, d.tool)
	return !hasOwnNames && slices.Contains([]string{"name", "near", "window", "label", "file"}, d.field) || d.field == "text" && d.isInCondition()
}

func (f *filler) fillText(text string, into destination, later func(name string) (string, error)) (filled string, err error) {
	first := true
	filled = mark.ReplaceAllStringFunc(text, func(found string) string {
		name, beginsText := nameIn(found), first && strings.HasPrefix(text, found)
		first = false
		if name == "" {
			return "{{"
		}
		value, fault := f.valueOf(name, later)
		switch {
		case into.isCommand:
			err = fmt.Errorf(`shell: %s in a command would be read as code: pass it as env: {VALUE: "%[1]s"}, and write "$VALUE"`, found)
		case into.tool == Output && f.script.IsSecret(name):
			err = fmt.Errorf("output: %s is a secret, which no output holds", found)
		case fault != nil:
			err = fault
		case f.later[name] && value == "{{"+name+"}}": // it stands for itself until it is known
		case into.isURL && !beginsText:
			return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		case into.field == "matches" && into.isInCondition():
			return regexp.QuoteMeta(value)
		}
		return value
	})
	if err == nil && f.refusesEmpty && filled == "" && text != "" && into.namesTarget() {
		err = fmt.Errorf("%s: %s is empty, so %s names nothing to look for", into.tool, text, into.field)
	}
	return filled, err
}

func (f *filler) valueOf(name string, later func(name string) (string, error)) (string, error) {
	if f.later[name] {
		return later(name)
	}
	if value, known := f.values[name]; known {
		return string(value), nil
	}
	declared := f.script.Declared()
	others := slices.Concat(slices.Sorted(maps.Keys(f.values)), slices.Sorted(maps.Keys(f.later)), []string{today})
	if nearest := spelling.Nearest(name, others); nearest != "" && !slices.Contains(declared, name) {
		return "", fmt.Errorf("{{%s}} has no value: did you mean %q?", name, nearest)
	}
	if !slices.Contains(declared, name) {
		return "", fmt.Errorf("{{%s}} has no value: give it with --set %[1]s=VALUE or in a column of --each, or list it under params", name)
	}
	return "", fmt.Errorf("{{%s}} has no value: give it with --set %[1]s=VALUE, or in the variable %s", name, Variable(name))
}
