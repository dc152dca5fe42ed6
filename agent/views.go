package agent

import (
	"context"
	"time"

	"reins/agent/export"
	"reins/agent/journal"
	"reins/store"
)

// windDownWait is how long a reader waits for a stopped run to be logged, so
// that it does not see a stopped task with a running step.
const windDownWait = 250 * time.Millisecond

// Tasks returns a page of tasks.
func (r *Runner) Tasks(ctx context.Context, page store.Page) ([]store.Task, error) {
	live := glimpses(ctx, r.liveRuns()...)
	tasks, err := r.options.Store.Tasks(ctx, page)
	for i := range tasks {
		live[tasks[i].ID].overlay(&tasks[i])
		r.addChanges(&tasks[i])
	}
	return tasks, err
}

// Task returns a task without its steps.
func (r *Runner) Task(ctx context.Context, id string) (store.Task, error) {
	live := glimpses(ctx, r.find(id))[id]
	task, err := r.options.Store.Task(ctx, id)
	live.overlay(&task)
	r.addChanges(&task)
	return task, err
}

// TaskDetail returns a task whole.
func (r *Runner) TaskDetail(ctx context.Context, id string) (store.TaskDetail, error) {
	live := glimpses(ctx, r.find(id))[id]
	detail, err := r.options.Store.TaskDetail(ctx, id)
	r.addChanges(&detail.Task)
	if err != nil || !live.overlay(&detail.Task) {
		return detail, err
	}
	detail.Runs[len(detail.Runs)-1].Outcome = detail.Outcome
	if live.step != nil && live.step.N <= len(detail.Steps) {
		detail.Steps[live.step.N-1] = *live.step
	}
	return detail, nil
}

// Exportable returns a task with the script that it ran, if it ran one.
func (r *Runner) Exportable(ctx context.Context, id string) (export.Task, error) {
	detail, err := r.TaskDetail(ctx, id)
	if err != nil {
		return export.Task{}, err
	}
	request, err := r.requestOf(ctx, id)
	return export.Task{TaskDetail: detail, Source: request.Script, Values: request.Values}, err
}

// glimpse is what memory knows of a run better than the log does. It is taken
// before the log is read, so that an ending in the log always wins.
type glimpse struct {
	run     int
	outcome store.Outcome
	step    *store.Step // a result that the log would not take
}

// glimpses returns the runs' by task ID. A run may be nil.
func glimpses(ctx context.Context, runs ...*run) map[string]glimpse {
	ctx, cancel := context.WithTimeout(ctx, windDownWait)
	defer cancel()
	all := map[string]glimpse{}
	for _, r := range runs {
		if r != nil {
			all[r.taskID] = r.glimpse(ctx)
		}
	}
	return all
}

func (r *run) glimpse(patience context.Context) glimpse {
	g := glimpse{run: r.number, outcome: store.Outcome{Status: r.status()}}
	if r.control.Context().Err() == nil {
		return g
	}
	select {
	case <-r.done:
	case <-patience.Done():
	}
	if ending := r.journal.Unsaved(); ending != nil {
		g.outcome, g.step = ending.Outcome, ending.Step
	} else if outcome, stopped := journal.StoppedOutcome(r.control); stopped {
		g.outcome = outcome
	}
	return g
}

func (g glimpse) overlay(task *store.Task) bool {
	applies := task.Status.Live() && task.Run == g.run
	if applies {
		task.Outcome = g.outcome
	}
	return applies
}
