package e2e

import (
	"fmt"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// ledgerScript waits, between its two fields, for the window that a row names.
var ledgerScript = rig.ScriptText("key: {keys: F2}", `type: {text: "{{Code}}\t"}`, `wait: {for: {window: "{{gate}}"}}`, `type: {text: "{{city}}\n"}`)

func ledgerRows(count, held int) (file string, want []string) {
	file = "\uFEFFCustomers, spring\r\n\r\nCODE;City;Gate\r\n"
	for n := 1; n <= count; n++ {
		gate := "Ledger"
		if n == held {
			gate = "Gate"
		}
		file += fmt.Sprintf("%05d;\"Köln; %d\";%s\r\n;;\r\n", n, n, gate)
		want = append(want, fmt.Sprintf("%05d|Köln; %d", n, n))
	}
	return file, want
}

func (d desk) awaitRow(t *testing.T, id string, row, position int) {
	rig.Eventually(t, "the row", func() bool {
		started := d.Events(id, store.StepStarted)
		if len(d.Events(id, store.RunFinished)) > 0 {
			t.Fatal(d.Task(id).Detail)
		}
		return len(started) > 0 && started[len(started)-1].Step.Row == row && started[len(started)-1].Step.Position == position
	})
}

func TestTwoHundredRowsAreStoppedAndContinuedWithNoneLostOrDoubled(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	screen := rig.NewScreen(t)
	d, form := desk{screen: screen, person: screen.Person(), Reins: screen.Serve()}, screen.Form("tk")
	text, want := ledgerRows(200, 137)
	scriptFile, rows := rig.WriteFile(t, "ledger.yaml", ledgerScript), rig.WriteFile(t, "rows.csv", text)

	faulty := d.CLI("run", "--script", scriptFile, "--allow", "input", "--each", rig.WriteFile(t, "rows.csv", text+"00201;\a;Ledger\r\n"))
	rig.Equal(t, "exit code", faulty.Code(), 2)
	rig.Contains(t, faulty.Err.String(), "line 5 (step 4), for row 201 (line 404 of its file): type: character 1 is the control character")

	run := d.CLI("run", "--script", scriptFile, "--each", rows)
	rig.Eventually(t, "the request", func() bool { return len(d.Approvals()) > 0 })
	request := d.Approvals()[0]
	id := request.TaskID
	rig.Contains(t, request.Action, "rows 1 to 200", `4. Type "Köln; 1\n"`)
	d.Answer(request, hitl.Task)
	for _, row := range []int{50, 100} {
		form.Lines(row)
	}
	d.awaitRow(t, id, 137, 3)
	d.person.Chord()
	rig.Equal(t, "exit code", run.Code(), 130)
	rig.Contains(t, run.Err.String(), "Row 136 of 200: done", "reins run --continue "+id)
	rig.Contains(t, d.CLI("show", id).Succeed(), "136 of 200 rows done.\nRow 137: cancelled")

	unattended := d.CLI("run", "--continue", id)
	rig.Equal(t, "exit code with nobody to ask", unattended.Code(), 3)
	rig.Contains(t, unattended.Err.String(), "Row 137 of 200 is half done", `Type "00137\t"`, "--row retry")
	changed := d.CLI("run", "--continue", id, "--row", "retry", "--script", scriptFile, "--each", rig.WriteFile(t, "rows.csv", strings.Replace(text, "00007", "00777", 1)))
	rig.Equal(t, "exit code for a finished row that differs", changed.Code(), 2)
	rig.Contains(t, changed.Err.String(), "row 7 is not what it was")

	d.person.Tap(rig.Esc) // the person empties the form
	mended := rig.WriteFile(t, "rows.csv", strings.Replace(text, ";Gate\r\n;;", ";Ledger\r\n;;", 1))
	rest, keyboard, shown := atTerminal(t, d.Reins, "run", "--continue", id, "--script", scriptFile, "--each", mended)
	rig.Eventually(t, "the question", func() bool { return strings.Contains(shown.String(), "[s]kip?") })
	fmt.Fprint(keyboard, "r\n")
	d.Answer(d.Asked(id), hitl.Task)
	rig.Equal(t, "exit code", rest.Code(), 0)
	rig.Eventually(t, "the full bar", func() bool { return strings.Contains(shown.String(), "######] 200 of 200 rows") })
	rig.Equal(t, "the rows that were entered", strings.Join(form.Lines(200), "\n"), strings.Join(want, "\n"))
	task := d.Task(id)
	rig.Equal(t, "outcomes", strings.Count(fmt.Sprint(task.Rows), " ok}"), 200)
	rig.Equal(t, "approvals", len(d.Events(id, store.ApprovalRequested)), 2)
}

func TestAHalfDoneRowIsSkippedInTheDashboard(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := newDesk(t)
	request := agent.Request{Script: rig.Steps(t, `type: {text: "{{n}}"}`, `wait: {for: {window: "{{gate}}"}}`, `shell: {command: 'echo "$N"', env: {N: "{{n}}"}}`)}
	request.Rows = script.RowList{{"n": "$(id)", "gate": "Recorder"}, {"n": "2", "gate": "Gate"}, {"n": "3", "gate": "Recorder"}}
	id := d.Submit(request)
	page := d.Browse(id)
	page.Shows("#approvals", "use the mouse and keyboard, and to run commands", "rows 1 to 3")
	page.Shot("rows-approval")
	d.Answer(d.Asked(id), hitl.Task)
	d.awaitRow(t, id, 2, 2)
	d.StopAll()
	page.Shows("#task", "1 of 3 rows", "Row 2 is half done", "Skip row 2")
	page.Shot("rows-half-done")
	d.person.Tap(rig.Shift) // so that the click below is not taken for reins's own
	page.Click("#skip")
	d.Answer(d.Asked(id), hitl.Task)
	task := d.Ended(id, "completed")
	page.Shows("#row-text", "2 of 3 rows")
	rig.Equal(t, "text", d.window.Text(), "$(id)23")
	rig.Equal(t, "the command's output", task.Steps[2].Output, "$(id)\n")
	rig.Equal(t, "outcomes", fmt.Sprint(task.Rows), "[{1 ok} {2 cancelled} {3 ok}]")
}
