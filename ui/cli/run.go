package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"reins/agent"
	"reins/agent/latch"
	"reins/control"
	"reins/store"
	"reins/ui/client"
	"reins/ui/fleet/fleetinfo"
	"reins/ui/wire"
)

// slowRead is how long files may take to read before the daemon is started beside that.
const slowRead = 200 * time.Millisecond

// Run starts a task, from a script if its path is not empty, and follows it
// unless it is to be detached. The end of ctx stops the task.
func (t *Terminal) Run(ctx context.Context, request agent.Request, files Files, detach bool) (err error) {
	defer func() { err = t.attributeToStop(ctx, err) }()
	switch {
	case (files.Script == "") == (request.Goal == ""):
		return Usage(errors.New(`give either a goal, as in reins run "Open the calculator", or --script FILE`))
	case files.Script != "":
		read, err := t.readFiles(ctx, files)
		if err != nil {
			return err
		}
		t.showInput(files, read)
		request.Script, request.Values = read.Script, read.Values
		if request.Model != "" {
			request.Goal = read.Goal
		}
	case files.Each != "" || files.Set != nil:
		return Usage(errors.New("--each and --set are for --script"))
	}
	var remote download
	if request.On != "" && request.Output != "" {
		if len(request.OutputColumns()) == 0 {
			return Usage(errors.New("--output is for a script that has an output step"))
		}
		remote.path, request.Output = fullPath(request.Output), ""
	}
	if err := remote.check(detach); err != nil {
		return err
	}
	request.Dir, _ = os.Getwd() // without one, the daemon takes the user's home
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	id, err := c.Start(ctx, request)
	switch {
	case err != nil && files.Script != "" && strings.HasPrefix(err.Error(), "line "):
		return fmt.Errorf("%s: %w", files.Script, err)
	case err != nil:
		return err
	}
	if request.Output == "" && remote.path == "" && !detach && len(request.OutputColumns()) > 0 {
		defer t.printStatus("Save its output with: reins output %s FILE.csv (or .xlsx)", id)
	}
	return t.saveAfter(ctx, remote, c, id, t.followOrDetach(ctx, c, id, 1, detach))
}

// readFiles can be interrupted, as a file may be a pipe from a slow program.
func (t *Terminal) readFiles(ctx context.Context, files Files) (scriptInput, error) {
	// Start the daemon during a slow read, as only it can detect the stop chord. If this one fails to start, the next attempt says why.
	defer time.AfterFunc(slowRead, func() { _, _ = client.Ensure(ctx, t.Home) }).Stop()
	return control.Abandonable(ctx, files.read)
}

// attributeToStop reports a failure as a stop if a stop preceded it, as when `reins stop` has killed a daemon that was starting.
func (t *Terminal) attributeToStop(ctx context.Context, err error) error {
	if _, decided := errors.AsType[*Exit](err); decided || err == nil {
		return err
	}
	if cause := latch.Open(t.Home).StoppedSince(client.OriginOf(ctx).Began); cause != nil {
		return &Exit{Code: ExitStopped, Err: fmt.Errorf("%w; %w", cause, err)}
	}
	return err
}

// Say sends a follow-up to a task, and follows the run that it starts, if any.
func (t *Terminal) Say(ctx context.Context, id string, followUp agent.FollowUp, files Files, detach bool) (err error) {
	defer func() { err = t.attributeToStop(ctx, err) }()
	followUp.Secrets, err = files.secrets()
	if err != nil {
		return err
	}
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	before, err := c.Task(ctx, id)
	followUp.Output = fullPath(followUp.Output)
	var remote download
	if err == nil && fleetinfo.IsTask(id) && followUp.Output != "" {
		remote.path, followUp.Output = followUp.Output, ""
		remote.earlier, err = c.Output(ctx, id)
	}
	if err == nil {
		err = remote.check(detach)
	}
	if err == nil {
		err = c.Continue(ctx, id, followUp)
	}
	if err != nil {
		return err
	}
	after, err := c.Task(context.WithoutCancel(ctx), id)
	if err == nil && after.Run > before.Run {
		return t.saveAfter(ctx, remote, c, id, t.followOrDetach(ctx, c, id, after.Run, detach))
	}
	t.printStatus("The task reads it before its next action.")
	return err
}

func (t *Terminal) followOrDetach(ctx context.Context, c *client.Client, id string, run int, detach bool) error {
	switch {
	case !detach || wasStopped(ctx, c, id):
		return t.followToEnd(ctx, c, id, run)
	case t.JSON:
		return printJSON(t, wire.Started{ID: id})
	}
	t.printResult("%s", id)
	return nil
}

func wasStopped(ctx context.Context, c *client.Client, id string) bool {
	task, err := c.Task(ctx, id)
	return ctx.Err() != nil || err == nil && task.Status == store.Stopped
}

func (t *Terminal) followToEnd(ctx context.Context, c *client.Client, id string, run int) error {
	outcome, err := t.follow(ctx, c, id, run)
	if err != nil {
		return err
	}
	t.printWhatWaits(ctx, c, id)
	if t.JSON {
		detail, err := c.TaskDetail(context.WithoutCancel(ctx), id)
		if err != nil { // the daemon has shut down
			detail = store.TaskDetail{Task: store.Task{ID: id, Outcome: outcome}}
		}
		if err := printJSON(t, detail); err != nil {
			return err
		}
	}
	return exitFor(outcome.Status)
}
