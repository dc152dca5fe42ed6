package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/hitl"
	"reins/ui/client"
	"reins/ui/fleet"
	"reins/ui/fleet/fleetinfo"
	"reins/ui/wire"
)

// Stop stops one task or, with no ID, all.
func (t *Terminal) Stop(ctx context.Context, id string) error {
	stopped, err := client.StopOrKill(context.WithoutCancel(ctx), t.Home, id)
	if err != nil && stopped.InFleet == nil {
		return err
	}
	return cmp.Or(err, t.reportStop(stopped))
}

// reportStop fails if a task may still be running. On a desktop that is slow to confirm, the run itself has ended.
func (t *Terminal) reportStop(stopped client.Stopped) (err error) {
	switch {
	case t.JSON:
		err = printJSON(t, stopped)
	case stopped.Killed:
		t.printResult("The daemon did not answer, and was killed. Its watchdog lets go of what it held.")
	case stopped.Ended:
		t.printResult("The daemon has shut down, which stopped all its runs.")
	case stopped.Answered:
		t.printResult("Stopped %s.", count(stopped.Stopped, "run"))
	}
	if stopped.Started && !t.JSON {
		t.printResult("reins was started, to stop your tasks in the fleet.")
	}
	desktops := slices.DeleteFunc(slices.Clone(stopped.Unconfirmed), func(name string) bool { return slices.Contains(stopped.InFleet, name) })
	if len(desktops) > 0 && !t.JSON {
		t.printStatus("Not confirmed yet by %s; reins keeps trying to let go of its keys.", strings.Join(desktops, ", "))
	}
	if len(stopped.InFleet) > 0 {
		return errors.New(fleet.DescribeUnconfirmed(stopped.InFleet))
	}
	return err
}

// Control pauses or resumes one task or, with no ID, all.
func (t *Terminal) Control(ctx context.Context, id, action string) error {
	c, err := client.Find(ctx, t.Home)
	if err != nil {
		return err
	}
	liftsSuspension := id == "" && action == "resume" && t.isSuspendedWorker(ctx, c)
	changed, err := c.Control(ctx, id, action)
	switch {
	case err != nil:
		return err
	case t.JSON:
		return printJSON(t, wire.Changed{Changed: changed})
	}
	t.printResult("%sd %s.", strings.ToUpper(action[:1])+action[1:], count(changed, "run"))
	if liftsSuspension {
		t.printResult("This worker takes tasks from the fleet again.")
	}
	return nil
}

// isSuspendedWorker reports whether a stop keeps the daemon from taking the fleet's tasks.
// It reads the home's file, as the fleet's overview would wait for the server.
func (t *Terminal) isSuspendedWorker(ctx context.Context, c *client.Client) bool {
	if !fleetinfo.SuspendedLatch(t.Home).IsSet() {
		return false
	}
	status, err := c.Status(ctx)
	return err == nil && status.Fleet != ""
}

// Answer settles the approval with that ID, or that task's, or with no ID the only one.
func (t *Terminal) Answer(ctx context.Context, id string, decision hitl.Decision) error {
	c, err := client.Find(ctx, t.Home)
	if err != nil {
		return err
	}
	pending, err := c.Approvals(ctx)
	if err != nil {
		return err
	}
	pending = slices.DeleteFunc(pending, func(r hitl.Request) bool { return id != "" && r.ID != id && r.TaskID != id })
	switch {
	case len(pending) == 0 && id == "":
		return errors.New("no approval is pending")
	case len(pending) == 0:
		return fmt.Errorf("%s: %w", id, hitl.ErrNotPending)
	case len(pending) > 1:
		for _, request := range pending {
			t.printStatus("%s", screenOf(t.Err).hangingIndent(quoteMark, request.ID+"  "+request.Action))
		}
		return Usage(errors.New("several approvals are pending: name one"))
	}
	if err := c.Answer(ctx, pending[0].ID, wire.Answer{Decision: decision}); err != nil {
		return err
	}
	if t.JSON {
		return printJSON(t, wire.Done{OK: true})
	}
	t.printResult("%s", screenOf(t.Out).describeAnswer(pending[0], decision))
	return nil
}

// Quit stops every run and ends the daemon, if there is one.
func (t *Terminal) Quit(ctx context.Context) error {
	if _, _, err := client.EndStray(t.Home); err != nil {
		return err
	}
	c, err := client.Find(ctx, t.Home)
	if errors.Is(err, client.ErrNoDaemon) {
		return nil
	} else if err != nil {
		return err
	}
	return c.Quit(ctx)
}
