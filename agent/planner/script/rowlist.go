package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// MaxRowBytes is the room for rows in a request. It holds any table of MaxBytes,
// as JSON takes at most six bytes for one of a file.
const MaxRowBytes = 7 * MaxBytes

// RowList is a table's rows. In JSON it is a list of objects, or else one object
// with a list for each column, which does not repeat the names in every row.
type RowList []map[string]Text

// MarshalJSON writes columns if all rows have the same names.
func (rows RowList) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	var err error
	if columns := rows.columns(); len(columns) > 0 {
		err = encoder.Encode(columns)
	} else {
		err = encoder.Encode([]map[string]Text(rows))
	}
	return out.Bytes(), err
}

// columns returns nil if the rows differ in their names.
func (rows RowList) columns() map[string][]Text {
	columns := map[string][]Text{}
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			return nil
		}
		for name, value := range row {
			if len(columns[name]) != i {
				return nil
			}
			columns[name] = append(columns[name], value)
		}
	}
	return columns
}

// UnmarshalJSON reads either form, and refuses a name that stands twice.
func (rows *RowList) UnmarshalJSON(data []byte) (err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	switch data[0] {
	case 'n':
	case '[':
		*rows, err = decodeRows(decoder)
	case '{':
		*rows, err = decodeColumns(decoder)
	default:
		err = errRowsForm
	}
	return err
}

var (
	errRowsForm    = errors.New(`rows is a list of objects, as in [{"name": "Ada"}], or a list for each column, as in {"name": ["Ada"]}`)
	errTooManyRows = fmt.Errorf("there are more than %d rows, and a script may take that many steps in all: split the rows", MaxSteps)
)

func decodeRows(decoder *json.Decoder) (RowList, error) {
	rows := RowList{}
	_, _ = decoder.Token() // it is the list's bracket
	for decoder.More() {
		if len(rows) == MaxSteps {
			return nil, errTooManyRows
		}
		object, err := members(decoder)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", len(rows)+1, err)
		}
		row := make(map[string]Text, len(object))
		for _, entry := range object {
			value, twice := row[entry.name]
			if twice {
				return nil, fmt.Errorf("row %d has %q twice", len(rows)+1, entry.name)
			}
			if err := value.UnmarshalJSON(entry.value); err != nil {
				return nil, fmt.Errorf("row %d, %q: %w", len(rows)+1, entry.name, err)
			}
			row[entry.name] = value
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func decodeColumns(decoder *json.Decoder) (RowList, error) {
	columns, err := members(decoder)
	if err != nil {
		return nil, err
	}
	rows := RowList{}
	for i, column := range columns {
		var values []Text
		switch {
		case json.Unmarshal(column.value, &values) != nil:
			return nil, errRowsForm
		case len(values) > MaxSteps:
			return nil, errTooManyRows
		case i > 0 && len(values) != len(rows):
			return nil, fmt.Errorf("the column %q has %d values, and %q has %d", column.name, len(values), columns[0].name, len(rows))
		}
		for n, value := range values {
			if i == 0 {
				rows = append(rows, make(map[string]Text, len(columns)))
			}
			if _, twice := rows[n][column.name]; twice {
				return nil, fmt.Errorf("the rows have %q twice", column.name)
			}
			rows[n][column.name] = value
		}
	}
	return rows, nil
}
