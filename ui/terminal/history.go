package terminal

import (
	"cmp"
	"context"
	"fmt"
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
		t.tell("No tasks.")
		return nil
	}
	table := tabwriter.NewWriter(t.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATUS\tSTARTED\tTASK")
	for _, task := range tasks {
		status := strings.TrimSuffix(string(task.Status)+"/"+task.Reason, "/")
		fmt.Fprintf(table, "%s\t%s\t%s\t%.70s\n", task.ID, status, task.CreatedAt.Local().Format("Jan _2 15:04"), tools.Visible(task.Title))
	}
	return table.Flush()
}

// Show prints a task whole; with no ID, the latest.
func (t *Terminal) Show(ctx context.Context, id string) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	if id == "" {
		latest, err := c.Tasks(ctx, store.Page{Limit: 1})
		if err != nil || len(latest) == 0 {
			return cmp.Or(err, fmt.Errorf("there are no tasks yet: try `reins demo`"))
		}
		id = latest[0].ID
	}
	task, err := c.TaskDetail(ctx, id)
	if err != nil {
		return err
	}
	if t.JSON {
		return printJSON(t, task)
	}
	t.say("%s  %s\n%s, on the %s desktop, %s", task.ID, task.Title, cmp.Or(task.Model, "A script"), task.Desktop, task.CreatedAt.Local().Format(time.DateTime))
	for _, run := range task.Runs {
		t.showRun(&task, run)
	}
	if u := task.Usage; u != (store.Usage{}) {
		t.say("Tokens: %d in, %d out, %d read from the cache, %d written to it", u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens)
	}
	return nil
}

// showRun prints, and takes off the task's lists, the run's replies and steps.
func (t *Terminal) showRun(task *store.TaskDetail, run store.Run) {
	if t.say(""); run.Message != "" {
		t.say("> %s", run.Message)
	}
	for {
		hasReply := len(task.Replies) > 0 && task.Replies[0].Run == run.N
		hasStep := len(task.Steps) > 0 && task.Steps[0].Run == run.N
		switch {
		case hasReply && (!hasStep || task.Replies[0].N <= task.Steps[0].Reply):
			reply := task.Replies[0]
			t.say("%s", strings.TrimSpace(fmt.Sprintf("%s [%s]", reply.Text, count(int(reply.Usage.Total()), "token"))))
			task.Replies = task.Replies[1:]
		case hasStep:
			t.say("%s", strings.TrimSuffix(stepHeading(task.Steps[0])+"\n"+stepResult(task.Steps[0]), "\n"))
			task.Steps = task.Steps[1:]
		default:
			t.say("%s (%s)", describeOutcome(run.Outcome), strings.TrimSuffix(string(run.Status)+"/"+run.Reason, "/"))
			return
		}
	}
}

// Remove deletes tasks with their screenshots.
func (t *Terminal) Remove(ctx context.Context, ids []string) error {
	c, err := client.Ensure(ctx, t.Home)
	for _, id := range ids {
		if err == nil {
			err = c.Delete(ctx, id)
		}
	}
	return err
}
