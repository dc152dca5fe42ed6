package agent

import (
	"context"
	"slices"
	"sync"

	"reins/hitl"
	"reins/tools"
	"reins/tools/seat"
)

// waitingTask is what a run that ended with a question has left open, as the question may be "please log in".
type waitingTask struct {
	// open is nil if its tools had nothing open.
	open tools.Lasting
	// session is nil unless it had a private desktop.
	session *seat.Session
	// sandbox is nil unless one of those two is in it.
	sandbox  *taskSandbox
	takeover takeover
	// asked ends when the task stops waiting.
	asked  context.Context
	cancel context.CancelFunc
}

// waitingTasks are all of them, by task ID. The zero value is ready.
type waitingTasks struct {
	mu   sync.Mutex
	byID map[string]*waitingTask
}

func (w *waitingTasks) put(id string, task *waitingTask) {
	task.asked, task.cancel = context.WithCancel(context.Background())
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byID == nil {
		w.byID = map[string]*waitingTask{}
	}
	w.byID[id] = task
}

func (w *waitingTasks) find(id string) *waitingTask {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.byID[id]
}

// take ends a task's wait, and the person's turn at its desktop. It returns nil if the task did not wait.
func (w *waitingTasks) take(id string) *waitingTask {
	w.mu.Lock()
	task := w.byID[id]
	delete(w.byID, id)
	w.mu.Unlock()
	if task == nil {
		return nil
	}
	task.takeover.end(func() bool { task.cancel(); return true })
	return task
}

// handTo gives a follow-up run what its task's last run left open.
func (w *waitingTasks) handTo(next *run) {
	if task := w.find(next.taskID); task != nil {
		task.takeover.awaitSent(next.control.Context())
	}
	task := w.take(next.taskID)
	if task == nil {
		return
	}
	next.sandbox.Store(task.sandbox)
	if task.open != nil {
		next.resources.Adopt(task.open)
	}
}

// discard closes what a task left open.
func (w *waitingTasks) discard(ctx context.Context, id string) {
	task := w.take(id)
	if task == nil {
		return
	}
	if task.open != nil {
		task.open.Finish(ctx)
		task.open.Close()
	}
	if task.sandbox != nil {
		task.sandbox.endAside()
	}
}

func (w *waitingTasks) discardAll(ctx context.Context) {
	var wg sync.WaitGroup
	w.mu.Lock()
	for id := range w.byID {
		wg.Go(func() { w.discard(ctx, id) })
	}
	w.mu.Unlock()
	wg.Wait()
}

// setAside takes what is open out of the run, which would close it as it ends.
func (r *run) setAside() *waitingTask {
	task := &waitingTask{open: r.resources.Disown()}
	if r.plan.Desktop == PrivateDesktop {
		task.session = r.workspace.Session()
	}
	if task.open != nil {
		// The run's own grants are about to end.
		grants := slices.DeleteFunc(r.runner.broker.Grants(), func(grant hitl.Grant) bool { return grant.TaskID != r.taskID })
		task.open.LeaveOpen(func(scope hitl.Scope) bool {
			return r.walls.Bars(scope) == nil && slices.ContainsFunc(grants, func(grant hitl.Grant) bool { return grant.Scope.Covers(scope) })
		})
	}
	return task
}
