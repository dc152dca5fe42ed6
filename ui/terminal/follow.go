package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"reins/store"
	"reins/tools"
	"reins/ui/client"
	"reins/ui/fleet"
)

// follower shows one run as it goes.
type follower struct {
	*Terminal
	client  *client.Client
	taskID  string
	run     int
	prompt  *prompt
	words   io.Writer // for the model's text
	midLine io.Writer // the one whose last line is open, or nil
	rows    int       // of a script that runs once for each
}

// follow returns once the run has ended. The end of interrupt stops it.
func (t *Terminal) follow(interrupt context.Context, c *client.Client, id string, run int) (store.Outcome, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupt))
	defer cancel()
	defer context.AfterFunc(interrupt, func() {
		if _, err := c.StopOrKill(ctx, id); err != nil {
			t.tell("reins: %v", err)
		}
	})()
	if fleet.IsTask(id) {
		return t.followInFleet(ctx, interrupt, c, id)
	}
	f := &follower{Terminal: t, client: c, taskID: id, run: run, words: t.Out}
	if t.JSON {
		f.words = t.Err
	}
	f.prompt = newPrompt(ctx, t, c)
	f.introduce(ctx)
	// A stream that broke, as after Ctrl+Z, resumes where it was.
	for after := int64(0); ; {
		events, err := c.Events(ctx, id, after)
		if err != nil && interrupt.Err() != nil {
			return store.Outcome{}, &Exit{Code: ExitStopped, Err: errors.New("the daemon did not answer, and was killed")}
		} else if err != nil {
			return store.Outcome{}, fmt.Errorf("the daemon ended in the middle of the task: `reins show %s` tells how far it got", id)
		}
		outcome, ended := f.read(ctx, events)
		after = events.LastID
		_ = events.Close()
		if ended {
			f.endLine()
			t.tell("%s", describeOutcome(outcome))
			if outcome.Status == store.NeedsInput {
				t.tell(`Answer with: reins say %s "..."`, id)
			} else if f.rows > 0 && outcome.Status != store.Completed {
				t.tell("Go on with: reins run --continue %s", id)
			}
			return outcome, nil
		}
	}
}

func (f *follower) introduce(ctx context.Context) {
	stop := "Ctrl+C"
	if status, err := f.client.Status(ctx); err == nil && status.Hotkey != "" {
		stop = status.Hotkey + " or Ctrl+C"
	}
	if task, err := f.client.Task(ctx, f.taskID); err == nil {
		f.rows = task.RowCount
	}
	f.tell("Task %s. %s stops it.", f.taskID, stop)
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
		fmt.Fprint(f.words, tools.Visible(event.Text))
		if f.midLine = f.words; strings.HasSuffix(event.Text, "\n") {
			f.midLine = nil
		}
		return
	}
	if f.showProgress(event) {
		return
	}
	f.endLine()
	switch event.Type {
	case store.RunQueued:
		if event.Status == store.Queued {
			f.tell("Queued: another task has the desktop.")
		}
	case store.StepStarted:
		f.tell("%s", stepHeading(*event.Step))
	case store.StepFinished:
		if result := stepResult(*event.Step); result != "" {
			f.tell("%s", result)
		}
	case store.ApprovalRequested:
		f.prompt.ask(ctx, event.Approval.ID)
	case store.ApprovalAnswered, store.RunStopping:
		f.prompt.withdraw()
	case store.RunPaused:
		f.tell("Paused: %s. `reins resume` goes on.", strings.TrimPrefix(event.Text, "paused "))
	case store.RunResumed:
		f.tell("Resumed.")
	case store.RunHeld, store.ModelRetry, store.Notice:
		f.tell("      %s", event.Text)
	default:
	}
}

func (f *follower) endLine() {
	if f.midLine != nil {
		fmt.Fprintln(f.midLine)
		f.midLine = nil
	}
}

func describeStep(step store.Step) string {
	return strings.TrimSuffix(stepHeading(step)+"\n"+stepResult(step), "\n")
}

func stepHeading(step store.Step) string {
	return fmt.Sprintf("%4d  %s%s", step.N, strings.Repeat("| ", step.Depth), step.Summary)
}

func stepResult(step store.Step) string {
	text := step.Output
	if step.Status != store.StepOK {
		text = strings.TrimSpace(strings.TrimRight(text, "\n") + "\n" + strings.TrimSuffix(string(step.Status)+": "+step.Error, ": "))
	}
	if text == "" {
		return ""
	}
	return "      " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n      ")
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
