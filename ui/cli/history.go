package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"reins/store"
	"reins/tools"
	"reins/ui/client"
)

// List prints a page of tasks.
func (t *Terminal) List(ctx context.Context, page store.Page) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	tasks, err := c.Tasks(ctx, page)
	switch {
	case err != nil:
		return err
	case t.JSON:
		return printJSON(t, tasks)
	case len(tasks) == 0:
		t.printStatus("No tasks.")
		return nil
	}
	table := tabwriter.NewWriter(t.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATUS\tSTARTED\tTASK")
	for _, task := range tasks {
		status := statusText(task.Outcome)
		if task.WaitingChanges > 0 {
			status += " (" + count(task.WaitingChanges, "change") + " waiting)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%.70s\n", task.ID, status, task.CreatedAt.Local().Format("Jan _2 15:04"), tools.Line(task.Title))
	}
	return table.Flush()
}

func statusText(outcome store.Outcome) string {
	return strings.TrimSuffix(string(outcome.Status)+"/"+outcome.Reason, "/")
}

// Show prints a task whole; with no ID, the latest.
func (t *Terminal) Show(ctx context.Context, id string) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	id, err = idOrLatest(ctx, c, id)
	if err != nil {
		return err
	}
	task, err := c.TaskDetail(ctx, id)
	if err != nil {
		return err
	}
	if t.JSON {
		return printJSON(t, task)
	}
	place := "on the " + task.Desktop + " desktop"
	if task.Sandbox {
		place = "in a sandbox"
	}
	t.printResult("%s  %s\n%s, %s, %s", task.ID, task.Title, cmp.Or(task.Model, "A script"), place, task.CreatedAt.Local().Format(time.DateTime))
	for _, run := range task.Runs {
		t.showRun(task, run)
	}
	if task.RowCount > 0 {
		t.showRows(task)
	}
	t.showRepair(ctx, c, task)
	if u := task.Usage; u != (store.Usage{}) {
		t.printResult("Tokens: %d in, %d out, %d read from the cache, %d written to it", u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens)
	}
	if task.WaitingChanges > 0 {
		t.printResult("%s", describeWaiting(task.Task))
	}
	if task.Undoable {
		t.printResult("`reins undo %s` takes back its changes to files.", task.ID)
	}
	return nil
}

func idOrLatest(ctx context.Context, c *client.Client, id string) (string, error) {
	if id != "" {
		return id, nil
	}
	latest, err := c.Tasks(ctx, store.Page{Limit: 1})
	if err != nil || len(latest) == 0 {
		return "", cmp.Or(err, errors.New("there are no tasks yet: try `reins demo`"))
	}
	return latest[0].ID, nil
}

func (t *Terminal) showRun(task store.TaskDetail, run store.Run) {
	s := screenOf(t.Out)
	t.printResult("")
	if run.Message != "" {
		t.printResult("%s", s.indent("> ", run.Message))
	}
	row := 0
	for reply, step := range task.Turns(run.N) {
		if reply != nil {
			t.printResult("%s", s.indent(quoteMark, strings.TrimSpace(fmt.Sprintf("%s [%s]", reply.Text, count(int(reply.Usage.Total()), "token")))))
			continue
		}
		if step.Row > row {
			row = step.Row
			t.printResult("Row %d", row)
		}
		t.printResult("%s", s.describeStep(*step))
	}
	t.printResult("%s", s.hangingIndent(quoteMark, describeOutcomeWithReason(run.Outcome)))
}

// describeOutcomeWithReason adds the code that `reins ls` and the API give, where it says more than the status.
func describeOutcomeWithReason(outcome store.Outcome) string {
	if outcome.Reason == "" {
		return describeOutcome(outcome)
	}
	return fmt.Sprintf("%s (%s)", describeOutcome(outcome), statusText(outcome))
}

func (t *Terminal) showRows(task store.TaskDetail) {
	undone := slices.DeleteFunc(slices.Clone(task.Rows), func(row store.Row) bool { return row.Status == store.StepOK })
	t.printResult("\n%d of %s done.", len(task.Rows)-len(undone), count(task.RowCount, "row"))
	for _, row := range undone {
		t.printResult("Row %d: %s", row.N, row.Status)
	}
}

// Remove deletes tasks with their screenshots and backups. The daemon refuses one whose changes wait.
func (t *Terminal) Remove(ctx context.Context, ids []string) error {
	c, err := client.Ensure(ctx, t.Home)
	for _, id := range ids {
		if err == nil {
			err = c.Delete(ctx, id)
		}
	}
	return err
}
