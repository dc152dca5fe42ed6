package api

import (
	"context"

	"reins/agent"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/ui/wire"
)

// Tasks is all that the routes ask of tasks, whichever machine runs them.
type Tasks interface {
	Start(ctx context.Context, arrival *agent.Arrival, request agent.Request) (id string, err error)
	Continue(ctx context.Context, id string, followUp agent.FollowUp) error
	List(ctx context.Context, page store.Page) ([]store.Task, error)
	// Get may leave out the task's runs and steps if brief is set.
	Get(ctx context.Context, id string, brief bool) (TaskView, error)
	Delete(ctx context.Context, id string) error

	Pause(ctx context.Context, id, why string) error
	Resume(ctx context.Context, id string) error
	PauseAll(why string) int
	ResumeAll() int
	// Stop and StopAll call waiting once this machine has done its part, if they then wait for others.
	Stop(ctx context.Context, id, trigger string, waiting func()) (control.Report, error)
	StopAll(trigger string, waiting func()) wire.StoppedAll

	Approvals(ctx context.Context) []hitl.Request
	Answer(ctx context.Context, id string, decision hitl.Decision) error
}

// TaskView is a task as Tasks.Get returns it.
type TaskView struct {
	store.TaskDetail
	// Brief says that only Task is filled in.
	Brief bool
}

// LocalTasks returns the tasks of this machine.
func LocalTasks(runner *agent.Runner) Tasks { return localTasks{runner} }

// localTasks takes from the runner the methods that fit as they are.
type localTasks struct{ *agent.Runner }

func (l localTasks) Start(_ context.Context, arrival *agent.Arrival, request agent.Request) (string, error) {
	return l.Runner.Start(arrival, request)
}

func (l localTasks) List(ctx context.Context, page store.Page) ([]store.Task, error) {
	return l.Tasks(ctx, page)
}

func (l localTasks) Get(ctx context.Context, id string, brief bool) (view TaskView, err error) {
	view.Brief = brief
	if brief {
		view.Task, err = l.Task(ctx, id)
	} else {
		view.TaskDetail, err = l.TaskDetail(ctx, id)
	}
	return view, err
}

func (l localTasks) Stop(ctx context.Context, id, trigger string, _ func()) (control.Report, error) {
	return l.Runner.Stop(ctx, id, trigger)
}

func (l localTasks) StopAll(trigger string, _ func()) wire.StoppedAll {
	return wire.StoppedAll{Report: l.Runner.StopAll(trigger)}
}

func (l localTasks) Approvals(context.Context) []hitl.Request { return l.Runner.Approvals() }

func (l localTasks) Answer(_ context.Context, id string, decision hitl.Decision) error {
	return l.Runner.Answer(id, decision)
}
