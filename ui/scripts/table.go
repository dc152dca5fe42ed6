package scripts

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reins/agent/planner/script"
	"reins/tools/document/xlsx"
	"reins/ui/wire"
)

// cures name the control on the page for each option that the command line has a flag for.
var cures = map[string]string{
	script.EncodingOption: "choose its encoding beside the file",
	script.SheetOption:    "choose one beside the file",
	script.SetOption:      "type the value into its field above",
}

// ReadTable reads a file as the command line does. A fault in the file is the table's problem, and no error.
func ReadTable(file wire.TableFile) (wire.Table, error) {
	var s script.Script
	if err := json.Unmarshal([]byte(file.Script), &s); err != nil {
		return wire.Table{}, fmt.Errorf("the script is not right: %w", err)
	}
	read, err := file.Parse(file.Rows, s.Columns(file.Set))
	if err != nil {
		return problemWith(file.Rows, err), nil
	}
	table := tableOf(read.Values)
	table.Preview = read.Preview(s, file.Set)
	return table, nil
}

func tableOf(values script.Values) wire.Table {
	filled := slices.DeleteFunc(slices.Sorted(maps.Keys(values.Rows[0])), func(name string) bool {
		return slices.ContainsFunc(values.Rows, func(row map[string]script.Text) bool {
			_, has := row[name]
			return !has
		})
	})
	for i, name := range filled {
		filled[i] = script.Fold(name)
	}
	return wire.Table{Values: &values, Count: len(values.Rows), Filled: filled}
}

func problemWith(file []byte, err error) wire.Table {
	choice, curable := errors.AsType[*script.ChoiceError](err)
	if !curable {
		return wire.Table{Problem: err.Error()}
	}
	table := wire.Table{Problem: strings.TrimSuffix(err.Error(), choice.Cure) + cures[choice.Option], Needs: choice.Option}
	if choice.Option != script.SheetOption {
		return table
	}
	if book, err := xlsx.Open(file); err == nil {
		defer book.Close()
		table.Sheets = book.GetSheetList()
	}
	return table
}
