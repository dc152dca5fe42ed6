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

	"reins/control"
	"reins/store"
	"reins/tools"
	"reins/ui/client"
	"reins/ui/fleet/fleetinfo"
)

const fleetPoll = 50 * time.Millisecond

// Fleet prints the fleet's workers and tasks.
func (t *Terminal) Fleet(ctx context.Context) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	overview, err := c.Fleet(ctx)
	switch {
	case err != nil:
		return err
	case overview.Problem != "":
		return errors.New(overview.Problem)
	case t.JSON:
		return printJSON(t, overview)
	}
	table := tabwriter.NewWriter(t.Out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(table, tools.Visible(strings.Join(cells, "\t"))) }
	row("WORKER", "STATE", "LABELS", "ALLOWS")
	for _, w := range overview.Workers {
		allows := strings.Trim(fmt.Sprint(w.Allow), "[]")
		if w.NeedsSandbox {
			allows += " (only in a sandbox)"
		}
		row(w.Name, w.State, strings.Join(w.Labels, ","), allows)
	}
	row()
	row("TASK", "STATUS", "ON", "TITLE", "STEP")
	for _, task := range overview.Tasks {
		if task.Status == store.Queued {
			task.Step = cmp.Or(task.Step, task.Detail)
		}
		row(task.ID, statusText(task.Outcome), cmp.Or(task.Worker, task.On), fmt.Sprintf("%.50s", task.Title), fmt.Sprintf("%.60s", task.Step))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, w := range overview.Workers {
		if w.Problem != "" {
			t.printResult("\n%s %s", w.Name, w.Problem)
		}
	}
	if overview.Suspended {
		t.printStatus("This worker takes no tasks since a stop here. `reins resume` goes on.")
	}
	return nil
}

// StopFleet stops everything here, and then all in the fleet that this member may control.
func (t *Terminal) StopFleet(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	here, err := client.StopOrKill(ctx, t.Home, "")
	var c *client.Client
	if err == nil {
		c, err = client.Find(ctx, t.Home)
	}
	var report control.Report
	if err == nil {
		report, err = c.StopFleet(ctx)
	}
	if err != nil {
		return fmt.Errorf("only this machine was stopped: %w", err)
	}
	// This stop covers the member's own tasks again, so its list of unconfirmed workers replaces the first.
	desktops := here.Unconfirmed[:len(here.Unconfirmed)-len(here.InFleet)]
	here.Stopped += report.Stopped
	here.Unconfirmed = slices.Concat(report.Unconfirmed, desktops)
	here.InFleet = here.Unconfirmed
	return t.reportStop(here)
}

// followInFleet is follow for a task whose log is on its worker. Of quick steps it shows only some.
func (t *Terminal) followInFleet(ctx, interrupt context.Context, c *client.Client, id string) (store.Outcome, error) {
	prompt := newPrompt(ctx, t, c)
	t.printStatus("Task %s. Ctrl+C stops it.", id)
	var shown fleetinfo.Task
	for lastProblem := ""; ; time.Sleep(fleetPoll) {
		task, err := c.FleetTask(ctx, id)
		if _, refused := errors.AsType[*client.Refusal](err); err != nil && (!refused || interrupt.Err() != nil) {
			return store.Outcome{}, fmt.Errorf("%w; the task may go on, and `reins fleet` tells", err)
		} else if err != nil {
			if err.Error() != lastProblem {
				t.printStatus("%v", err)
			}
			lastProblem = err.Error()
			continue
		}
		t.showChange(shown, task)
		if shown.Approval != nil && (task.Approval == nil || task.Approval.ID != shown.Approval.ID) {
			prompt.withdraw()
		}
		if task.Approval != nil && (shown.Approval == nil || task.Approval.ID != shown.Approval.ID) {
			prompt.ask(ctx, task.Approval.ID)
		}
		shown = task
		if !task.Status.Live() {
			t.printStatus("%s", describeOutcome(task.Outcome))
			return task.Outcome, nil
		}
	}
}

func (t *Terminal) showChange(before, now fleetinfo.Task) {
	if now.Status == store.Queued && now.Detail != before.Detail && now.Detail != "" {
		t.printStatus("Still queued: %s", now.Detail)
	}
	if now.Worker != before.Worker {
		t.printStatus("On %s.", now.Worker)
	}
	if now.Step != before.Step && now.Step != "" {
		t.printStatus("  %s", now.Step)
	}
	if now.Status == store.Paused && before.Status != store.Paused {
		t.printStatus("Paused. `reins resume %s` goes on.", now.ID)
	}
}
