package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"reins/store/config/yamldoc"
)

var errRowForm = errors.New(`a row is names with text or numbers, as in {"name": "Ada"}`)

// member is a name of a JSON object, with its value.
type member struct {
	name  string
	value json.RawMessage
}

// members reads an object. Unlike a map, it keeps both entries of a name that stands twice.
func members(decoder *json.Decoder) (all []member, err error) {
	opening, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	if opening != json.Delim('{') {
		return nil, errRowForm
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var next member
		next.name, _ = token.(string)
		if err := decoder.Decode(&next.value); err != nil {
			return nil, err
		}
		all = append(all, next)
	}
	_, err = decoder.Token()
	return all, err
}

var commentLine = regexp.MustCompile(`(?m)^[ \t]*(//|#).*`)

// withoutComments returns JSON with its comments blanked out. It also takes
// JSON Lines, and JSON with a fault further down, for JSON.
func withoutComments(data []byte) (plain []byte, isJSON bool) {
	plain, isJSON = yamldoc.JSON(data)
	if isJSON {
		return plain, true
	}
	plain = commentLine.ReplaceAll(data, nil)
	decoder := json.NewDecoder(bytes.NewReader(plain))
	token, _ := decoder.Token()
	if token == json.Delim('[') {
		token, _ = decoder.Token()
	}
	_, err := decoder.Token()
	return plain, token == json.Delim('{') && err == nil
}

// commentsIn lists the lines of data that are blank in plain. It leaves their text out, as a row with its secrets may be among them.
func commentsIn(data, plain []byte) (passed []PassedLine) {
	kept := bytes.Split(plain, []byte("\n"))
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.Trim(line, " \t\r,")) > 0 && len(bytes.TrimSpace(kept[i])) == 0 {
			passed = append(passed, PassedLine{Line: i + 1, Why: isComment})
		}
	}
	return passed
}

// jsonRows reads a list of objects, or one object to a line.
func jsonRows(data []byte, columns Columns) (table Table, err error) {
	r, names, unused := newJSONReader(data), newMatcher(columns), map[string]bool{}
	isList := bytes.HasPrefix(bytes.TrimSpace(data), []byte("["))
	if isList {
		_, _ = r.Token() // it is that bracket
	}
	for r.More() {
		line := r.line()
		object, err := members(r.Decoder)
		if err != nil {
			return table, fmt.Errorf("line %d: %w", line, explainJSON(err))
		}
		if !slices.ContainsFunc(object, member.isFilled) {
			table.Passed = append(table.Passed, PassedLine{Line: line, Why: isEmpty})
			continue
		}
		row, matched, err := jsonRow(object, names)
		if err != nil {
			return table, fmt.Errorf("line %d %w", line, err)
		}
		for _, name := range matched.unused {
			unused[name] = true
		}
		if err := table.add(line, row); err != nil {
			return table, err
		}
	}
	table.Unused = slices.Sorted(maps.Keys(unused))
	return table, r.checkEnd(isList)
}

// checkEnd refuses what follows the rows, as a stray bracket would hide all the rows after it.
func (r *jsonReader) checkEnd(isList bool) error {
	if isList {
		if _, err := r.Token(); err != nil {
			return fmt.Errorf("line %d: the list of rows is not closed with ]", r.line())
		}
	}
	line := r.line()
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d: more follows the end of the rows: write one list, or one object to a line", line)
	}
	return nil
}

func explainJSON(err error) error {
	if errors.Is(err, errRowForm) {
		return err
	}
	return fmt.Errorf("this row is not valid JSON: %w", err)
}

func (m member) isFilled() bool { return string(m.value) != `""` && string(m.value) != "null" }

// jsonRow's error goes on from words such as "line 3 ".
func jsonRow(object []member, names matcher) (map[string]Text, match, error) {
	written := make([]string, len(object))
	for i, entry := range object {
		written[i] = entry.name
	}
	matched, err := names.match(written)
	if err != nil {
		return nil, matched, err
	}
	if len(matched.needed) > 0 {
		return nil, matched, fmt.Errorf("has no %q: %s", matched.needed[0], matched.missing(matched.needed[0]))
	}
	row := make(map[string]Text, len(matched.used))
	for _, name := range matched.used {
		row[name] = ""
	}
	for _, entry := range object {
		name := Fold(entry.name)
		value, used := row[name]
		if !used {
			continue
		}
		if value.UnmarshalJSON(entry.value) != nil {
			return nil, matched, fmt.Errorf("has a list or an object as %q: %w", entry.name, errRowForm)
		}
		row[name] = value
	}
	return row, matched, nil
}
