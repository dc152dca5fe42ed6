package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"reins/store/config"
	"reins/store/jsontext"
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
	// SecretColumns is for the log: it names the columns that Split took out of the rows.
	SecretColumns []string `json:"secret_columns,omitempty"`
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

// namesIn lists the names that a step's arguments have marks for.
func namesIn(args json.RawMessage) (names []string) {
	if !hasMarks(args) {
		return nil
	}
	jsontext.Change(args, func(_, text string) string {
		for _, found := range mark.FindAllString(text, -1) {
			if name := nameIn(found); name != "" {
				names = append(names, name)
			}
		}
		return text
	})
	return names
}

// Names lists the names that the steps have marks for and do not keep themselves, in order.
func (s Script) Names() (names []string) {
	passed := s.keptNames()
	for _, step := range s.All() {
		for _, name := range namesIn(step.Args) {
			if !passed[name] {
				names, passed[name] = append(names, name), true
			}
		}
	}
	return names
}

func (s Script) keptNames() map[string]bool {
	kept := map[string]bool{}
	for _, step := range s.All() {
		if step.As != "" {
			kept[step.As] = true
		}
	}
	return kept
}

// Declared lists the parameters and the secrets.
func (s Script) Declared() []string {
	names := slices.Sorted(maps.Keys(folded(s.Params)))
	for _, name := range s.Secrets {
		names = append(names, Fold(name))
	}
	return names
}

// today is the name of the date.
const today = "today"

// Defaults returns the names that need no value. The date is among them, unless the script declares that name itself.
func (s Script) Defaults() map[string]Text {
	values := map[string]Text{}
	if !slices.Contains(s.Declared(), today) {
		values[today] = Text(time.Now().Format(time.DateOnly))
	}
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
	for _, name := range s.Secrets {
		if slices.ContainsFunc(v.Rows, func(row map[string]Text) bool { return hasKey(folded(row), Fold(name)) }) {
			open.SecretColumns = append(open.SecretColumns, Fold(name))
		}
	}
	return open, secrets
}

// TakesValues is false for a script in which {{ is plain text.
func (s Script) TakesValues(v Values) bool {
	return s.Params != nil || len(s.Secrets)+len(v.Set) > 0 || v.Rows != nil || s.UsesLanguage()
}

// Parameter is a name whose value a person gives.
type Parameter struct {
	Name    string `json:"name"`
	Default *Text  `json:"default,omitempty"`
	Secret  bool   `json:"secret,omitempty"`
}

// Parameters lists those that the script declares or has marks for, by name. The date is one only where it is declared or given.
func (s Script) Parameters(v Values) []Parameter {
	parameters := []Parameter{}
	if !s.TakesValues(v) {
		return parameters
	}
	names := s.Names()
	if !hasKey(folded(v.Set), today) && (len(v.Rows) == 0 || !hasKey(folded(v.Rows[0]), today)) {
		names = slices.DeleteFunc(names, func(name string) bool { return name == today })
	}
	names = append(names, s.Declared()...)
	slices.Sort(names)
	kept, defaults := s.keptNames(), folded(s.Params)
	for _, name := range slices.Compact(names) {
		if !kept[name] {
			parameters = append(parameters, Parameter{Name: name, Default: defaults[name], Secret: s.IsSecret(name)})
		}
	}
	return parameters
}

var notInVariable = regexp.MustCompile(`[^\pL\pN]`)

// Variable returns the one that gives a name's value.
func Variable(name string) string {
	return config.ValuePrefix + strings.ToUpper(notInVariable.ReplaceAllString(name, "_"))
}
