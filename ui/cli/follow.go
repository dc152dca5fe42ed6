package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"reins/agent"
	"reins/store"
	"reins/tools"
	"reins/ui/client"
	"reins/ui/fleet/fleetinfo"
)

// follower shows one run as it goes.
type follower struct {
	*Terminal
	client   *client.Client
	taskID   string
	run      int
	prompt   *prompt
	replyOut io.Writer // for the model's text
	reply    margin    // for that text, if it goes to a terminal
	midLine  io.Writer // the one whose last line is open, or nil
	rows     int       // of a script that runs once for each
	// resumable says that it is a script whose desktop outlives it.
	resumable bool
}

// follow returns once the run has ended. The end of interrupt stops it.
func (t *Terminal) follow(interrupt context.Context, c *client.Client, id string, run int) (store.Outcome, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupt))
	defer cancel()
	defer context.AfterFunc(interrupt, func() {
		if _, err := c.StopOrKill(ctx, id); err != nil {
			t.printStatus("reins: %v", err)
		}
	})()
	if fleetinfo.IsTask(id) {
		return t.followInFleet(ctx, interrupt, c, id)
	}
	f := &follower{Terminal: t, client: c, taskID: id, run: run, replyOut: t.Out}
	if t.JSON {
		f.replyOut = t.Err
	}
	f.reply = margin{prefix: quoteMark, columns: screenOf(f.replyOut).columns}
	f.prompt = newPrompt(ctx, t, c)
	f.printHeader(ctx)
	// A stream that broke, as after Ctrl+Z, resumes where it was.
	for after := int64(0); ; {
		events, err := c.Events(ctx, id, after)
		switch {
		case err != nil && interrupt.Err() != nil:
			return store.Outcome{}, &Exit{Code: ExitStopped, Err: errors.New("the daemon did not answer, and was killed")}
		case errors.Is(err, client.ErrFrozen):
			return store.Outcome{}, fmt.Errorf("%w. Otherwise task %s goes on if the daemon wakes", err, id)
		case err != nil:
			return store.Outcome{}, fmt.Errorf("the daemon ended in the middle of the task: `reins show %s` tells how far it got", id)
		}
		outcome, ended := f.read(ctx, events)
		after = events.LastID
		events.Close()
		if ended {
			f.endLine()
			t.printStatus("%s", screenOf(t.Err).hangingIndent(quoteMark, describeOutcome(outcome)))
			f.printHowToGoOn(outcome.Status)
			return outcome, nil
		}
	}
}

func (f *follower) printHeader(ctx context.Context) {
	stop := "Ctrl+C"
	if status, err := f.client.Status(ctx); err == nil && status.Hotkey != "" {
		stop = status.Hotkey + " or Ctrl+C"
	}
	if task, err := f.client.Task(ctx, f.taskID); err == nil {
		f.rows, f.resumable = task.RowCount, task.Model == "" && task.Desktop == agent.MainDesktop
	}
	f.printStatus("Task %s. %s stops it.", f.taskID, stop)
}

func (f *follower) printHowToGoOn(status store.Status) {
	switch {
	case status == store.Completed:
	case status == store.NeedsInput:
		f.printStatus(`Answer with: reins say %s "..."`, f.taskID)
	case f.rows > 0:
		f.printStatus("Go on with: reins run --continue %s (with the same --allow)", f.taskID)
	case f.resumable:
		f.printStatus("Go on with: reins say %s --step retry (or skip)", f.taskID)
	}
}

func (f *follower) read(ctx context.Context, events *client.Events) (outcome store.Outcome, ended bool) {
	for {
		event, err := events.Next()
		switch {
		case err != nil:
			return outcome, false
		case event.Type == store.LogFailed:
			task, err := f.client.Task(ctx, f.taskID)
			return task.Outcome, err == nil && !task.Status.Live()
		case event.Run != f.run:
		case event.Type == store.RunFinished:
			return store.Outcome{Status: event.Status, Reason: event.Reason, Detail: event.Text}, true
		default:
			f.show(ctx, event)
		}
	}
}

func (f *follower) show(ctx context.Context, event store.Event) {
	if event.Type == store.ReplyText {
		f.showReply(event.Text)
		return
	}
	if f.showProgress(event) {
		return
	}
	f.endLine()
	s := screenOf(f.Err)
	switch event.Type {
	case store.RunQueued:
		if event.Status == store.Queued {
			f.printStatus("Queued: another task has the desktop.")
		}
	case store.StepStarted:
		f.printStatus("%s", s.stepHeading(*event.Step, event.Step.Summary))
	case store.StepFinished:
		if result := s.stepResult(*event.Step); result != "" {
			f.printStatus("%s", result)
		}
	case store.ApprovalRequested:
		f.prompt.ask(ctx, event.Approval.ID)
	case store.ApprovalAnswered, store.RunStopping:
		f.prompt.withdraw()
	case store.RunPaused:
		f.printStatus("%s", s.hangingIndent(quoteMark, "Paused: "+strings.TrimPrefix(event.Text, "paused ")+". `reins resume` goes on."))
	case store.RunResumed:
		f.printStatus("Resumed.")
	case store.RunHeld, store.ModelRetry, store.Notice:
		f.printStatus("%s", s.indent(stepIndent, event.Text))
	default:
	}
}

// showReply leaves the model's words as they are for a program that reads them.
func (f *follower) showReply(text string) {
	if isTerminal(f.replyOut) {
		fmt.Fprint(f.replyOut, f.reply.indent(text))
	} else {
		fmt.Fprint(f.replyOut, tools.Visible(text))
	}
	f.midLine = f.replyOut
	if strings.HasSuffix(text, "\n") {
		f.midLine = nil
	}
}

func (f *follower) endLine() {
	if f.midLine != nil {
		fmt.Fprintln(f.midLine)
		f.midLine, f.reply.midRow = nil, false
	}
}

// stepIndent sets what a step gave back under its heading.
const stepIndent = "      "

// describeStep shows all of what a step did, and its result.
func (s screen) describeStep(step store.Step) string {
	return strings.TrimSuffix(s.stepHeading(step, cmp.Or(step.Action, step.Summary))+"\n"+s.stepResult(step), "\n")
}

func (s screen) stepHeading(step store.Step, action string) string {
	return s.hangingIndent(stepIndent+"| ", fmt.Sprintf("%4d  %s%s", step.N, strings.Repeat("| ", step.Depth), tools.Readable(action)))
}

func (s screen) stepResult(step store.Step) string {
	text := step.Output
	if step.Status != store.StepOK {
		text = strings.TrimSpace(strings.TrimRight(text, "\n") + "\n" + strings.TrimSuffix(string(step.Status)+": "+step.Error, ": "))
	}
	return s.indent(stepIndent, strings.TrimRight(text, "\n"))
}

func describeOutcome(outcome store.Outcome) string {
	status := strings.ReplaceAll(string(outcome.Status), "_", " ")
	text := strings.ToUpper(status[:1]) + status[1:]
	if rest, repeats := strings.CutPrefix(outcome.Detail, status); repeats {
		return text + rest + "."
	} else if outcome.Detail != "" {
		return text + ": " + outcome.Detail
	}
	return text + "."
}
