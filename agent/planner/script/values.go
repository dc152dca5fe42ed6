package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"reins/store/config"
	"reins/store/jsontext"
	"reins/tools/spelling"
)

// Text is a value as it was written, be it a number or true in JSON.
type Text string

// UnmarshalJSON keeps 1.10 from becoming 1.1.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return errors.New("a value must be text or a number")
	case '"', 'n':
		return json.Unmarshal(data, (*string)(t))
	}
	*t = Text(data)
	return nil
}

// Values fill a script's {{name}} marks.
type Values struct {
	// Set goes before a default, and must be used.
	Set map[string]Text `json:"set,omitempty"`
	// Rows run the script once each.
	Rows RowList `json:"rows,omitzero"`
	// RowLines says where each row stands in the file that it came from.
	RowLines []int `json:"row_lines,omitempty"`
}

// Fold is the form in which names are compared.
func Fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

func folded[V any](values map[string]V) map[string]V {
	out := make(map[string]V, len(values))
	for name, value := range values {
		out[Fold(name)] = value
	}
	return out
}

// Escape keeps text from being read as marks.
func Escape(text string) string { return strings.ReplaceAll(text, "{{", "{{{{") }

var mark = regexp.MustCompile(`\{\{\{\{|\{\{[^{}]+\}\}`)

func nameIn(mark string) string { return Fold(strings.Trim(mark, "{}")) }

// BetweenMarks applies change to the stretches of text that are no marks.
func BetweenMarks(text string, change func(string) string) string {
	var out strings.Builder
	copied := 0
	for _, at := range mark.FindAllStringIndex(text, -1) {
		out.WriteString(change(text[copied:at[0]]) + text[at[0]:at[1]])
		copied = at[1]
	}
	return out.String() + change(text[copied:])
}

func hasMarks(step json.RawMessage) bool { return bytes.Contains(step, []byte("{{")) }

// Names lists the names that the steps have marks for, in order.
func (s Script) Names() (names []string) {
	for _, step := range s.Steps {
		if hasMarks(step) {
			jsontext.Change(step, func(_, text string) string {
				for _, found := range mark.FindAllString(text, -1) {
					if name := nameIn(found); name != "" && !slices.Contains(names, name) {
						names = append(names, name)
					}
				}
				return text
			})
		}
	}
	return names
}

// Declared lists the parameters and the secrets.
func (s Script) Declared() []string {
	names := slices.Sorted(maps.Keys(folded(s.Params)))
	for _, name := range s.Secrets {
		names = append(names, Fold(name))
	}
	return names
}

// Defaults returns the parameters that need no value.
func (s Script) Defaults() map[string]Text {
	values := map[string]Text{}
	for name, value := range s.Params {
		if value != nil {
			values[Fold(name)] = *value
		}
	}
	return values
}

// IsSecret reports whether a name's values must stay out of the log.
func (s Script) IsSecret(name string) bool {
	return slices.ContainsFunc(s.Secrets, func(secret string) bool { return Fold(secret) == Fold(name) })
}

// Split returns the values that may be logged, and apart from them the secret ones.
func (v Values) Split(s Script) (open Values, secrets []string) {
	strip := func(values map[string]Text) map[string]Text {
		values = maps.Clone(values)
		maps.DeleteFunc(values, func(name string, value Text) bool {
			if s.IsSecret(name) && value != "" {
				secrets = append(secrets, string(value))
			}
			return s.IsSecret(name)
		})
		return values
	}
	open = Values{Set: strip(v.Set), RowLines: v.RowLines}
	for _, row := range v.Rows {
		open.Rows = append(open.Rows, strip(row))
	}
	return open, secrets
}

// filler puts one set of values into steps.
type filler struct {
	script Script
	values map[string]Text
}

// TakesValues is false for a script in which {{ is plain text.
func (s Script) TakesValues(v Values) bool {
	return s.Params != nil || len(s.Secrets)+len(v.Set) > 0 || v.Rows != nil
}

// newFiller returns nil for a script that takes no values.
func newFiller(s Script, v Values) (*filler, error) {
	if !s.TakesValues(v) {
		return nil, nil
	}
	f := &filler{script: s, values: s.Defaults()}
	known := append(s.Names(), s.Declared()...)
	for name, value := range folded(v.Set) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("a value is set for %q, which the script does not take: %s", name, spelling.Hint(name, known))
		}
		f.values[name] = value
	}
	return f, nil
}

func (f *filler) with(row map[string]Text) *filler {
	values := maps.Clone(f.values)
	maps.Copy(values, folded(row))
	return &filler{script: f.script, values: values}
}

// fill keeps a value text wherever it goes: it is escaped in a URL, and refused in a command.
func (f *filler) fill(tool string, args json.RawMessage) (_ json.RawMessage, err error) {
	var risky struct{ Command, URL string }
	_ = json.Unmarshal(args, &risky) // the tool's own check finds what is wrong
	filled := jsontext.Change(args, func(field, text string) string {
		if mark.MatchString(field) {
			err = fmt.Errorf("%s stands in the place of a name, and only values are filled in", field)
		}
		isCommand := tool == "shell" && Fold(field) == "command" && text == risky.Command
		isURL := Fold(field) == "url" && text == risky.URL
		first := true
		return mark.ReplaceAllStringFunc(text, func(found string) string {
			name, beginsText := nameIn(found), first && strings.HasPrefix(text, found)
			first = false
			value, known := f.values[name]
			switch {
			case name == "":
				return "{{"
			case isCommand:
				err = fmt.Errorf(`shell: %s in a command would be read as code: pass it as env: {VALUE: "%[1]s"}, and write "$VALUE"`, found)
			case !known:
				err = f.lacks(name)
			case isURL && !beginsText:
				return strings.ReplaceAll(url.QueryEscape(string(value)), "+", "%20")
			}
			return string(value)
		})
	})
	return filled, err
}

func (f *filler) lacks(name string) error {
	if nearest := spelling.Nearest(name, slices.Sorted(maps.Keys(f.values))); nearest != "" && !slices.Contains(f.script.Declared(), name) {
		return fmt.Errorf("{{%s}} has no value: did you mean %q?", name, nearest)
	}
	return fmt.Errorf("{{%s}} has no value: give it with --set %[1]s=VALUE, or in the variable %s", name, Variable(name))
}

var notInVariable = regexp.MustCompile(`[^\pL\pN]`)

// Variable returns the one that gives a name's value.
func Variable(name string) string {
	return config.ValuePrefix + strings.ToUpper(notInVariable.ReplaceAllString(name, "_"))
}
