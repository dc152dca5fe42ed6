package script

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"reins/tools/builtin"
)

const tripScript = `
params: {name: , city: Rome, note: none}
secrets: [code]
steps:
  - type: {text: "{{name}} {{city}} {{note}} {{code}}"}
`

// readTrips reads a table for tripScript, whose secret is set for all rows.
func readTrips(t *testing.T, text string, alsoSet ...string) (rows, preview string, err error) {
	s, err := Parse([]byte(tripScript), builtin.All())
	if err != nil {
		t.Fatal(err)
	}
	set := map[string]Text{"code": "s3same"}
	for _, name := range alsoSet {
		set[name] = "Oslo"
	}
	table, err := new(RowFormat).Parse([]byte(text), s.Columns(set))
	if err != nil {
		return "", "", err
	}
	return fmt.Sprint(table.Rows), strings.Join(table.Preview(s, set), "\n"), nil
}

func TestAMisnamedColumnIsNotDefaulted(t *testing.T) {
	for _, column := range []string{"citty", "ctiy", "City name", "city_name", "CityName", "cityname", "Home city", "Cities", "City*", "Cíty", "city\u200b", "city 2"} {
		for _, text := range []string{
			"name," + column + "\nAda,Paris\n",
			`[{"name": "Bo", "city": "Bern"},` + "\n" + `{"name": "Ada", "` + column + `": "Paris"}]`,
		} {
			_, _, err := readTrips(t, text)
			if want := fmt.Sprintf(`has %q but no "city", so {{city}} would take its default: rename`, column); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%q gave %v", text, err)
			}
			if _, preview, err := readTrips(t, text, "city"); err != nil || !strings.Contains(preview, `{{city}} takes the value that was set, "Oslo"`) {
				t.Errorf("%q with the city set gave %s, %v", text, preview, err)
			}
		}
	}
}

func TestADefaultNeedsNoColumn(t *testing.T) {
	rows, _, err := readTrips(t, "name,date,capacity,cost,id\nAda,1,2,3,4\n")
	if err != nil || rows != "[map[name:Ada]]" {
		t.Errorf("got %s, %v", rows, err)
	}
}

func TestAmbiguousLinesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"name,city,age\n#1001,Oslo,1\n#1002,Paris\n":                  `line 3 has 2 values for 3 columns ("#1002,Paris"): give it a value for each or, if it is a comment, put a space after the #`,
		"name,city\nAda,Oslo\n#1002\n":                                `line 3 has 1 values for 2 columns ("#1002")`,
		"name\nAda\nName\nBo\n":                                       `line 3 could be the header again or a row ("Name")`,
		"name,city\nAda,Oslo\ncity,name\nBern,Bo\n":                   "line 3 is a header with the columns in another order",
		"```\nname\nAda\n```\n":                                       "line 1 is a Markdown fence",
		"Ada,Oslo\nname,city\nZoe,Bern\n":                             "line 1 looks like a row, but stands above the header",
		"name,city\n# a,\"b\nAda,Oslo\n# c\",d\nBo,Bern\n":            "line 2 could be a comment or a row",
		"name,,city\nAda,x\n":                                         "line 2 has 2 values for 3 columns",
		"name,city,,\nSmith, Al,Oslo,\n":                              "line 2 has 3 values for 2 columns",
		"name\nAda\nBo\nTotal (2 rows)\n":                             `line 4 looks like a total ("Total (2 rows)")`,
		"name,city\nAda,Oslo\nBo,Bern\nTotal (2 rows),\n":             "line 4 looks like a total",
		"name,city\nAda,Oslo\nBo,Bern\nTotal,2 rows\n":                "line 4 looks like a total",
		"name\nAda\nBo\n(2 rows)\n":                                   "line 4 looks like a total",
		"name\nAda\nBo\nTotal: 2\n":                                   "line 4 looks like a total",
		"name,n\nAda,1\nSubtotal,1\nBo,2\n":                           "line 3 looks like a total",
		"name,n\nAda,1\nBo,2\nTotal,3\nCy,4\n":                        "line 4 looks like a total",
		"name,n\nAda,1.5\nBo,2\n,3.5\n":                               "line 4 looks like a total",
		"name,city\nAda,Oslo\n,\nSource: sales,\n":                    "line 4 looks like a note",
		`[{"name": "Ada", "city": "Oslo", "City": "Bern"}]`:           `line 1 has two columns named "city"`,
		`[{"name": "Ada", "name": "Bo"}]`:                             `line 1 has two columns named "name"`,
		"{\"name\": \"Ada\"}\n{\"name\": \"Bo\"}}\n{\"name\": \"C\"}": "line 2: more follows the end of the rows",
		"[{\"name\": \"Ada\"}]\n[{\"name\": \"Bo\"}]":                 "line 2: more follows the end of the rows",
		"[{\"name\": \"Ada\"},\n{\"name\": \"Bo\"}":                   "line 2: the list of rows is not closed",
		"name\n" + strings.Repeat("a\n", MaxSteps+1):                  "more than 100000 rows",
	} {
		if rows, _, err := readTrips(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80q gave %.80s, %v", text, rows, err)
		}
	}
}

func TestOddRowsAreKept(t *testing.T) {
	for text, want := range map[string]string{
		"name,city\n#1002,Paris\n":                   "[map[city:Paris name:#1002]]",
		"name,city\nname,Paris\n":                    "[map[city:Paris name:name]]",
		"name\n\"name\"\nBo\n":                       "[map[name:name] map[name:Bo]]",
		"name\nShell\nTotal Energies\n":              "[map[name:Shell] map[name:Total Energies]]",
		"name,city\nAda,Oslo\nBo,\n":                 "[map[city:Oslo name:Ada] map[city: name:Bo]]",
		"name,n\nAda,1\nBo,2\nCy,3\n":                "[map[name:Ada] map[name:Bo] map[name:Cy]]",
		`[{"name": "Ada", "tags": ["a", {"b": 1}]}]`: "[map[name:Ada]]",
	} {
		if rows, _, err := readTrips(t, text); err != nil || rows != want {
			t.Errorf("%q gave %s, %v", text, rows, err)
		}
	}
}

func TestThePreviewAccountsForEveryLine(t *testing.T) {
	for text, want := range map[string]string{
		"Trips, spring\n\nName,,Town\nAda,x,Oslo\n# the 5\" ones\n\"B\no\",,Bern\n,,\nname,,town\nCy s3same,,Graz\n\n": `First row, line 4: name "Ada"
Last row, line 10: name "Cy [secret]"
Passed over, line 1 (above the header): "Trips, spring"
Passed over, line 5 (a comment): "# the 5\" ones"
Passed over, line 9 (the header again): "name,,town"
Passed over as empty: lines 2, 8, 11
Columns not used: Town, column 2
{{city}} takes its default, "Rome", in every row
{{note}} takes its default, "none", in every row
{{code}} takes the value that was set, [secret], in every row`,

		"name,city,note,code\n# Bo had hunter3\nAda,Oslo,hunter2!,hunter2\n": `First row, line 3: name "Ada", city "Oslo", note "[secret]!", code [secret]
Passed over, line 2 (a comment)`,

		`{"name": "Ada", "city": "Oslo", "note": 1, "code": 7}` + "\n{}\n" + `{"name": "Bo", "age": 3, "note": 2, "code": 8}` + "\n// {}": `First row, line 1: name "Ada", city "Oslo", note "1", code [secret]
Last row, line 3: name "Bo", note "2", code [secret]
Passed over, line 4 (a comment)
Passed over as empty: line 2
Columns not used: age
{{city}} takes its default, "Rome", on line 3`,
	} {
		if _, preview, err := readTrips(t, text); err != nil || preview != want {
			t.Errorf("%q gave %v and\n%s", text, err, preview)
		}
	}
}

func FuzzEveryLineIsTheHeaderOrARowOrPassedOver(f *testing.F) {
	f.Add("Title\n\na,b\n1,2\n# c\n,\na,b\n#3,4\n\n")
	f.Add("a\n1\n \n2")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := new(RowFormat).Parse([]byte(text), Columns{Used: []string{"a"}})
		// Quotes and JSON let a row take several lines.
		if err != nil || !utf8.ValidString(text) || strings.ContainsAny(text, "\"\r") {
			return
		}
		lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
		if 1+len(table.Rows)+len(table.Passed) != lines {
			t.Errorf("%q gave the rows %v and passed over %v", text, table.RowLines, table.Passed)
		}
	})
}

func TestAFaultQuotesNoLineThatHoldsASecret(t *testing.T) {
	for _, text := range []string{"name,code,city\nAda,hunter2\n", "Ada,hunter2\nBo,hunter2\n", "name,code\nAda,hunter2\"\n"} {
		if _, _, err := readTrips(t, text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestRowsThatAreGivenDirectlyAreChecked(t *testing.T) {
	s := Script{Params: map[string]*Text{"city": new(Text("Rome"))}, Steps: []json.RawMessage{[]byte(`{"type": {"text": "{{city}}"}}`)}}
	for rows, want := range map[string]string{
		`[{"city": "Oslo"}, {}]`:                 "<nil>",
		`{"City": ["Oslo", 1.10], "n": [1, 2]}`:  "<nil>",
		`[{"city": "Oslo"}, {"citty": "Paris"}]`: `row 2 has "citty" but no "city"`,
		`[{"town": "Oslo"}]`:                     `row 1 has no "city", nor any other name`,
		`[{"city": "Oslo", "CITY": "Bern"}]`:     `row 1 has two columns named "city"`,
		`[{"city": "Oslo", "city": "Bern"}]`:     `row 1 has "city" twice`,
		`{"city": ["Oslo", "Bern"], "n": [1]}`:   `the column "n" has 1 values, and "city" has 2`,
		`{"city": "Oslo"}`:                       "rows is a list of objects",
		`["Oslo"]`:                               "row 1: a row is names",
	} {
		var list RowList
		err := json.Unmarshal([]byte(rows), &list)
		if err == nil {
			err = CheckRows(s, Values{Rows: list})
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v", rows, err)
		}
	}
}

func TestRowsSurviveJSONAndNameEachColumnOnce(t *testing.T) {
	for want, rows := range map[string]RowList{
		`{"a":["1","3"],"b":["2",""]}`: {{"a": "1", "b": "2"}, {"a": "3", "b": ""}},
		`[{"a":"1"},{"b":"2"}]`:        {{"a": "1"}, {"b": "2"}},
		`[{"a":"1"},{}]`:               {{"a": "1"}, {}},
		`[{},{}]`:                      {{}, {}},
		`[]`:                           {},
	} {
		data, err := json.Marshal(rows)
		var back RowList
		if err != nil || string(data) != want || json.Unmarshal(data, &back) != nil || !reflect.DeepEqual(back, rows) {
			t.Errorf("%v gave %s, then %v, %v", rows, data, back, err)
		}
	}
}
