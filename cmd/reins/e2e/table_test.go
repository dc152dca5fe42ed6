package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/agent/planner/script"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestATableIsShownBeforeItRunsAndAMisnamedColumnIsRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	trips := rig.WriteFile(t, "trips.yaml", "params: {city: Rome}\nsecrets: [code]\n"+rig.ScriptText(`type: {text: "{{name}} {{city}} {{code}};"}`))
	run := func(table string) *rig.Process {
		return d.CLI("run", "--allow", "input", "--script", trips, "--each", rig.WriteFile(t, "trips.csv", table))
	}
	refuses(t, run("name,citty,code\nAda,Paris,hunter2\n"), 2, `line 1, the header, has "citty" but no "city"`, "--set city=VALUE")
	answer := d.HTTP("POST", "/api/tasks", `{"params": {"city": "Rome"}, "steps": [{"type": {"text": "{{city}}"}}], "rows": [{"City name": "Paris"}], "allow": ["input"]}`)
	rig.Equal(t, "the API's status", answer.Status, 400)
	rig.Contains(t, answer.Body, "row 1 has", "City name")

	shown := run("Trips\n\nname,age,code\nAda,36,hunter2\n# to check\n#7,41,hunter3\n")
	shown.Succeed()
	preview, _, _ := strings.Cut(shown.Err.String(), "Task t")
	rig.Contains(t, preview, "trips.csv: 2 rows\n", `First row, line 4: name "Ada", code [secret]`, `Last row, line 6: name "#7"`,
		"line 1 (above the header)", "line 5 (a comment)", "Columns not used: age", `{{city}} takes its default, "Rome", in every row`)
	rig.Equal(t, "a secret is shown", strings.Contains(shown.Err.String(), "hunter"), false)
	rig.Equal(t, "text", d.window.Text(), "Ada Rome hunter2;#7 Rome hunter3;")
}

// wideTable has short values under long names, which as JSON objects would be many times its size.
func wideTable(rows int, cell string) (marks, text string) {
	const columns = 20
	var names []string
	for n := range columns {
		names = append(names, fmt.Sprintf("the customer's answer to question %d", n+1))
	}
	row := strings.Repeat(cell+",", columns-1) + cell + "\n"
	return "{{" + strings.Join(names, "}}{{") + "}}", strings.Join(names, ",") + "\n" + strings.Repeat(row, rows)
}

func TestATableWithinTheLimitsRunsAndOnePastThemIsRefused(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := newDesk(t)
	out := filepath.Join(t.TempDir(), "row.txt")
	run := func(rows int, cell string) *rig.Process {
		marks, table := wideTable(rows, cell)
		steps := rig.ScriptText(fmt.Sprintf("write_file: {path: %q, content: %q}", out, marks), longWait)
		return d.CLI("run", "--detach", "--allow", "files:"+filepath.Dir(out), "--script", rig.WriteFile(t, "s.yaml", steps), "--each", rig.WriteFile(t, "rows.csv", table))
	}
	// The second table has 5 MB, and twice that in JSON.
	for rows, cell := range map[int]string{15_000: "12345", 500: strings.Repeat(`\`, 500)} {
		id := strings.TrimSpace(run(rows, cell).Succeed())
		d.Await(id, store.StepFinished)
		written, err := os.ReadFile(out)
		rig.Must(t, err)
		rig.Equal(t, "the first row", string(written), strings.Repeat(cell, 20))
		rig.Equal(t, "rows", d.Task(id).RowCount, rows)
		d.Control(id, "stop")
		d.Ended(id, userStop)
	}
	refuses(t, run(script.MaxBytes/2000, strings.Repeat("x", 100)), 2, "rows.csv: the file is larger than 8 MiB")
	refuses(t, run(script.MaxSteps+1, "x"), 2, "more than 100000 rows")
}
