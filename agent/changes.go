package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"reins/control/userpath"
	"reins/hitl"
	"reins/store"
	"reins/store/changes"
	"reins/store/config"
)

const (
	// sandboxEndWait is how long the sandbox of a task that has ended may take to go.
	sandboxEndWait = 30 * time.Second
	// notKept is the reason of a task that did its work, but whose changes could not all be kept as it asked.
	notKept = "not_kept"
)

// forbiddenChanges holds a keep to what the task's grants cover, whatever its sandbox let it write.
func forbiddenChanges(home config.Home) func(granted []string, path string) string {
	own := userpath.Real("", string(home))
	return func(granted []string, path string) string {
		covers := func(folder string) bool { return hitl.Files.Narrowed(folder).Covers(hitl.Files.Narrowed(path)) }
		switch {
		case userpath.Within(path, own):
			return "it is in reins's own folder, which no grant covers"
		case !slices.ContainsFunc(granted, covers):
			return "it is a hidden entry of the home folder, which the task's grants do not cover"
		}
		return ""
	}
}

func (r *Runner) recoverChanges() {
	if err := r.changes.Recover(); err != nil {
		slog.Error("a keep or an undo that was cut short could not be finished", "error", err)
	}
}

// addChanges fills in what the log does not know of a task.
func (r *Runner) addChanges(task *store.Task) {
	if task.ID != "" {
		task.WaitingChanges, task.Undoable = r.changes.Waiting(task.ID), r.changes.Undoable(task.ID)
	}
}

// Changes lists what waits for a task.
func (r *Runner) Changes(ctx context.Context, id string) (changes.Review, error) {
	task, err := r.Task(ctx, id)
	if err != nil {
		return changes.Review{}, err
	}
	review, err := r.changes.Review(id)
	review.Live = task.Status.Live() && r.idleClient(id) == nil
	return review, err
}

// Diff shows one waiting change.
func (r *Runner) Diff(ctx context.Context, id, path string) (changes.Diff, error) {
	if _, err := r.options.Store.Task(ctx, id); err != nil {
		return changes.Diff{}, err
	}
	diff, err := r.changes.Diff(id, path)
	return diff, asRefusal(err)
}

// Keep applies a task's changes at and below the paths, or all if there are none.
func (r *Runner) Keep(ctx context.Context, id string, paths []string) (changes.Report, error) {
	return r.onChanges(ctx, id, changes.Kept, func() (changes.Report, error) { return r.changes.Keep(id, paths) })
}

// Discard drops all that waits for a task.
func (r *Runner) Discard(ctx context.Context, id string) (changes.Report, error) {
	return r.onChanges(ctx, id, changes.Discarded, func() (changes.Report, error) { return r.changes.Discard(id) })
}

// Undo takes back what was kept and what file tools wrote, and names the steps that it cannot take back.
func (r *Runner) Undo(ctx context.Context, id string) (changes.Report, error) {
	report, err := r.onChanges(ctx, id, changes.Undone, func() (changes.Report, error) { return r.changes.Undo(id) })
	if err != nil {
		return report, err
	}
	// The undo has happened, so its report is due even to a client that has been slow.
	report.Irreversible, err = r.irreversibleSteps(context.WithoutCancel(ctx), id)
	return report, err
}

// onChanges works on the changes of a task that has ended, and tells its log.
func (r *Runner) onChanges(ctx context.Context, id string, verb changes.Verb, work func() (changes.Report, error)) (changes.Report, error) {
	task, err := r.endSandbox(ctx, id)
	if err != nil {
		return changes.Report{}, err
	}
	report, err := work()
	if report.Done > 0 || len(report.Conflicts) > 0 {
		// The files are as the report says, even if the log has no room to say so.
		_ = r.options.Store.Note(store.Event{Type: store.Notice, TaskID: id, Run: task.Run, Status: task.Status, Text: report.Summary(verb)})
	}
	return report, asRefusal(err)
}

// endSandbox ends one that was left running for an answer, as a draft cannot be touched while it is mounted.
func (r *Runner) endSandbox(ctx context.Context, id string) (store.Task, error) {
	r.completeIdleClient(ctx, id)
	r.historyMu.Lock()
	defer r.historyMu.Unlock()
	// A run whose ending the log has no room for is no obstacle, as a discard may be what makes room.
	if err := r.mustHaveEnded(ctx, id); err != nil && !r.find(id).hasWoundDown() {
		return store.Task{}, err
	}
	task, err := r.Task(ctx, id)
	if err != nil || !r.changes.InUse(id) {
		return task, err
	}
	r.waiting.discard(ctx, id)
	r.options.Desktops.Discard(id)
	return task, r.awaitSandboxEnd(ctx, id)
}

// hasWoundDown is true of a nil run.
func (r *run) hasWoundDown() bool {
	if r == nil {
		return true
	}
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *Runner) awaitSandboxEnd(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, sandboxEndWait)
	defer cancel()
	return asRefusal(r.changes.AwaitEnd(ctx, id))
}

// removeChanges deletes the draft and the backups of a task that is being deleted, unless changes wait.
func (r *Runner) removeChanges(ctx context.Context, id string) error {
	if err := r.awaitSandboxEnd(ctx, id); err != nil {
		return err
	}
	err := r.changes.Remove(id)
	if errors.Is(err, changes.ErrWaiting) {
		return refuse(NotNow, "task %s has changes that wait, and would be lost: see them with `reins changes %[1]s`, then keep or discard them", id)
	}
	return asRefusal(err)
}

func asRefusal(err error) error {
	switch {
	case errors.Is(err, changes.ErrInUse):
		return &Refusal{Kind: NotNow, Err: err}
	case errors.Is(err, changes.ErrNoChange):
		return &Refusal{Kind: Invalid, Err: err}
	}
	return err
}

// keepIfAsked applies the changes of a run that has completed, if its request says so. The task
// has not completed if some are left, as its result is then not where it was asked for.
func (r *run) keepIfAsked(outcome store.Outcome) store.Outcome {
	if !r.plan.Keep || outcome.Status != store.Completed {
		return outcome
	}
	if err := r.runner.awaitSandboxEnd(context.Background(), r.taskID); err != nil {
		return r.failedToKeep(err.Error())
	}
	report, err := r.runner.changes.Keep(r.taskID, nil)
	if err != nil {
		return r.failedToKeep(err.Error())
	}
	if report.Done > 0 || len(report.Conflicts) > 0 {
		r.journal.Note(store.Notice, report.Summary(changes.Kept))
	}
	if len(report.Conflicts) > 0 {
		first := report.Conflicts[0]
		return r.failedToKeep(fmt.Sprintf("%q: %s", first.Path, first.Reason))
	}
	return outcome
}

func (r *run) failedToKeep(why string) store.Outcome {
	return store.Outcome{Status: store.Failed, Reason: notKept, Detail: r.plan.secrets.Mask("the task did its work, but not all of its changes were kept: " + why)}
}
