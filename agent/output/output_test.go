package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"reins/agent/planner/script"
	"reins/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tableOf(cells ...string) Table {
	table := Table{Columns: []string{"a"}}
	for _, cell := range cells {
		table.Rows = append(table.Rows, Row{Cells: []string{cell}})
	}
	return table
}

func open(t testing.TB, path string, table, earlier Table) *File {
	t.Helper()
	file, err := NewFile(path, table, earlier)
	must(t, err)
	must(t, file.Open())
	return file
}

func cell(text string) script.Cells { return script.Cells{{Column: "A", Text: text}} }

// firstColumn reads a file of plain cells.
func firstColumn(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	if filepath.Ext(path) == ".csv" {
		return strings.Join(strings.Fields(string(content)), " ")
	}
	book, err := excelize.OpenReader(bytes.NewReader(content))
	must(t, err)
	defer book.Close()
	columns, err := book.GetCols(sheet)
	must(t, err)
	return strings.Join(columns[0], " ")
}

func TestNoCellOfACSVFileIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+49 30": "'+49 30", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "\u200b=1": "'\u200b=1", "\t1": "\"'\t1\"", "\n=1": "\"'\n=1\"",
		"a;=1": `"a;=1"`, `a",=1`: `"a"",=1"`, "-12.50": "-12.50", "007": "007", "": `""`, "Zoë": "Zoë",
	} {
		if got := string(csvLine([]string{text})); got != want+"\n" {
			t.Errorf("%q became %q", text, got)
		}
	}
}

var awkward = []string{"007", "12345678901234567890", "=1+1", "1e5", "2027-01-02", " a\tb\r\nc ", "_x000A_", "<&>", "😀", "", "\x1b[0m", "\uFFFE"}

func TestAWorkbookKeepsEveryCellAsText(t *testing.T) {
	var content bytes.Buffer
	must(t, XLSX.Write(&content, tableOf(awkward...)))
	book, err := excelize.OpenReader(&content)
	must(t, err)
	defer book.Close()
	for i, want := range awkward[:slices.Index(awkward, "")] {
		at := fmt.Sprint("A", i+2)
		got, _ := book.GetCellValue(sheet, at)
		if kind, _ := book.GetCellType(sheet, at); got != want || kind != excelize.CellTypeInlineString {
			t.Errorf("%q became %q, of type %d", want, got, kind)
		}
	}
}

func TestALaterRunReplacesOnlyWhatTheTaskWrote(t *testing.T) {
	for _, name := range []string{"out.csv", "out.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, open(t, path, tableOf(awkward...), Table{}).Close())
		if _, err := NewFile(path, tableOf(), Table{}); !strings.Contains(fmt.Sprint(err), "never replaces") {
			t.Errorf("%s, for another task: %v", name, err)
		}
		if _, err := NewFile(path, tableOf(), tableOf(awkward[1:]...)); !strings.Contains(fmt.Sprint(err), "not as this task left it") {
			t.Errorf("%s, with a row that the log lacks: %v", name, err)
		}
		file := open(t, path, tableOf("1"), tableOf(append([]string{"dropped"}, awkward...)...))
		must(t, file.Add(cell("2")))
		must(t, file.Add(cell("3")))
		must(t, file.Close())
		if got := firstColumn(t, path); got != "a 1 2 3" {
			t.Errorf("%s has %q", name, got)
		}

		must(t, os.WriteFile(path, []byte("mine"), 0o600))
		_, later := NewFile(path, tableOf("1"), tableOf("1", "2", "3"))
		if file.Add(cell("4")) == nil || file.Close() == nil || later == nil {
			t.Errorf("%s: a change went unnoticed", name)
		}
		if left, _ := os.ReadFile(path); string(left) != "mine" {
			t.Errorf("%s was overwritten", name)
		}
	}
}

func TestAWorkbookCatchesUpWithoutAnotherRow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.xlsx")
	file := open(t, path, tableOf(), Table{})
	must(t, file.Add(cell("1")))
	for deadline := time.Now().Add(2 * time.Minute); firstColumn(t, path) != "a 1"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the row never came")
		}
	}
	must(t, file.Close())
}

func TestOnlyTheLastAttemptAtARowCounts(t *testing.T) {
	step := func(run, row int, status store.StepStatus, args string) store.Step {
		return store.Step{Run: run, Row: row, Position: 1, Tool: script.Output, Status: status, Args: json.RawMessage(args)}
	}
	log := []store.Step{
		step(1, 1, store.StepOK, `{"old":"1"}`), step(1, 2, store.StepOK, `{"a":"undone"}`),
		step(2, 2, store.StepOK, `{"A":"2"}`), step(2, 2, store.StepOK, `{"a":"2 again"}`), step(2, 3, store.StepCancelled, `{"a":"3"}`),
	}
	table := Of(script.Script{Steps: []json.RawMessage{json.RawMessage(`{"output":{"a":"{{n}}"}}`)}}, log)
	if got := fmt.Sprint(table, table.Before(2)); got != "{[a old] [{1 [ 1]} {2 [2 ]} {2 [2 again ]}]} {[a old] [{1 [ 1]}]}" {
		t.Error(got)
	}
}
