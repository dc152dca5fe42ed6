package script

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"reins/tools/builtin"
)

var people = Columns{Used: []string{"zip", "first name"}, Needed: []string{"zip", "first name"}}

const cleanRows = "zip,first name,age\n00501,Zoë,3\n1.10,\"Smith, \"\"Al\"\"\",4\n"

func TestRowsAsPeopleSaveThem(t *testing.T) {
	const want = `[map[first name:Zoë zip:00501] map[first name:Smith, "Al" zip:1.10]]`
	separated := func(by string) string {
		return strings.NewReplacer("Smith, ", "Smith, ", ",", by).Replace(cleanRows)
	}
	utf16LE, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+separated("\t"))))
	for name, text := range map[string]string{
		"clean": cleanRows, "semicolons": separated(";"), "bars": separated("|"), "spaces after commas": separated(", "), "UTF-16 with tabs": string(utf16LE),
		"CRLF and a byte-order mark": "\uFEFF" + strings.ReplaceAll(cleanRows, "\n", "\r\n"),
		"CR":                         strings.ReplaceAll(cleanRows, "\n", "\r"),
		"a title":                    "Our 5\" list, by zip\n,,\n\n" + cleanRows,
		"Excel's hint":               "sep=;\n" + separated(";"),
		"empty rows":                 strings.ReplaceAll(cleanRows, "\n", "\n\n,,\n  \n"),
		"empty columns":              strings.ReplaceAll(cleanRows, "\n", ",,\n"),
		"comments":                   "# zip,first name\n" + strings.ReplaceAll(cleanRows, "\n", "\n# why, and how\n#x\n"),
		"other case":                 strings.Replace(cleanRows, "zip,first name", " ZIP ,First  Name", 1),
		"no last line break":         strings.TrimSuffix(cleanRows, "\n"),
		"JSON":                       "// mine\n" + `[{"Zip": "00501", "first name": "Zo\u00eb"}, {}, {"first name": "Smith, \"Al\"", "zip": 1.10, "age": null},]`,
		"JSON lines":                 `{"zip": "00501", "first name": "Zoë"}` + "\n" + `{"first name": "Smith, \"Al\"", "zip": 1.10}`,
	} {
		if got, err := new(RowFormat).Parse([]byte(text), people); err != nil || fmt.Sprint(got.Rows) != want {
			t.Errorf("%s gave %v, %v", name, got.Rows, err)
		}
	}
}

func TestFaultsInRowsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "no rows",
		"zip,first name\n":                 "no rows",
		"Title\nzip,frist name\n1,A\n":     `line 2, the header, has no column "first name": the nearest is "frist name"`,
		"1,A\n2,B\n":                       `has no column "zip"`,
		"zip,first name,ZIP\n1,A,2\n":      `two columns named "zip"`,
		"zip,first name\n1,A\n2,B,C\n":     "line 3 has 3 values for 2 columns",
		"zip,first name\n1,A\nTotal\n":     "line 3 has 1 values for 2 columns",
		"zip,first name\n1,\"A\n2,B\n":     "line 2",
		"zip,first name\n1,A\n# a, b\n":    "line 3 could be a comment or a row",
		"zip,first name\n1,Zo\xeb\n":       "line 2 is not UTF-8",
		"first name,zip\nA,1\nTotal:,1\n":  "line 3 looks like a total",
		"first name,zip\n,kg\nA,1\nB,2\n":  "line 2 looks like units",
		"PK\x03\x04":                       "save it as .xlsx with no password, or as CSV",
		"[\n{\"zip\": 1}]":                 `line 2 has no "first name"`,
		`[{"zip": [1], "first name": ""}]`: `line 1 has a list or an object as "zip"`,
	} {
		if _, err := new(RowFormat).Parse([]byte(text), people); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestRowsThatOnlyResembleUnitsOrTotals(t *testing.T) {
	if got, err := new(RowFormat).Parse([]byte("first name,zip,city\nA,none,\nTotal,1,\nTotal,2,Paris\n"), people); err != nil || len(got.Rows) != 3 {
		t.Errorf("got %v, %v", got.Rows, err)
	}
}

func TestValuesStayText(t *testing.T) {
	const value = `a&b "{{n}}" \ $(id)`
	for text, want := range map[string]string{
		`- type: {text: "<{{ N }}> {{{{n}}"}`:                      `Type "<a&b \"{{n}}\" \\ $(id)> {{n}}"`,
		`- web_fetch: {url: "http://example.com/?q={{n}}"}`:        "?q=a%26b%20%22%7B%7Bn%7D%7D%22%20%5C%20%24%28id%29",
		`- shell: {command: "echo {{n}}"}`:                         "line 1 (step 1): shell: {{n}} in a command would be read as code",
		"params: {name: x, n:}\nsteps: [type: {text: '{{naem}}'}]": `{{naem}} has no value: did you mean "name"?`,
		`- type: {text: "{{other}}"}`:                              `a value is set for "n", which the script does not take`,
		"params: [a]\nsteps: [windows]":                            "line 1: params must be names",
	} {
		s, err := Parse([]byte(text), builtin.All())
		var p *Planner
		if err == nil {
			p, err = New(s, Options{Values: Values{Set: map[string]Text{"n": value}}, Tools: builtin.All(), View: view})
		}
		got := fmt.Sprint(err)
		if err == nil {
			got = p.describe(1, len(p.program))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func FuzzRowsHaveTheirColumnsOrAreRefused(f *testing.F) {
	f.Add(cleanRows)
	f.Add(`[{"zip":1,"first name":"a"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := new(RowFormat).Parse([]byte(text), people)
		for _, row := range rows.Rows {
			if err == nil && (len(row) != 2 || len(rows.RowLines) != len(rows.Rows)) {
				t.Errorf("%q gave %v", text, rows)
			}
		}
	})
}
