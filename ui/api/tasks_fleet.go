package api

import (
	"context"
	"errors"
	"net/http"

	"reins/agent"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/ui/fleet/fleetinfo"
	"reins/ui/wire"
)

// WithFleet adds a fleet's tasks to the local ones, whose log is given.
func WithFleet(local Tasks, log *store.Store, fleet Fleet) Tasks {
	return fleetTasks{Tasks: local, log: log, fleet: fleet}
}

// fleetTasks sends each call to the fleet or to the embedded local tasks, whichever has the task.
type fleetTasks struct {
	Tasks
	log   *store.Store
	fleet Fleet
}

// notSentError ends a request that was stopped before it could be sent to the fleet.
type notSentError struct{ cause *control.Cause }

func (e *notSentError) Error() string { return e.cause.Message + "; nothing was sent to the fleet" }

// isRemote reports whether a task is the fleet's, and not live on this worker.
func (f fleetTasks) isRemote(ctx context.Context, id string) bool {
	if !fleetinfo.IsTask(id) {
		return false
	}
	view, err := f.Tasks.Get(ctx, id, true)
	return err != nil || !view.Status.Live()
}

func (f fleetTasks) Start(ctx context.Context, arrival *agent.Arrival, request agent.Request) (string, error) {
	if request.On == "" {
		return f.Tasks.Start(ctx, arrival, request)
	}
	return f.send(ctx, arrival, func(held bool) (string, error) {
		if held {
			request.Allow = nil
		}
		return f.fleet.Submit(ctx, request)
	})
}

func (f fleetTasks) Continue(ctx context.Context, id string, followUp agent.FollowUp) error {
	if !f.isRemote(ctx, id) {
		return f.Tasks.Continue(ctx, id, followUp)
	}
	arrival := followUp.Arrival
	followUp.Arrival = nil // it means nothing to another machine
	_, err := f.send(ctx, arrival, func(held bool) (string, error) {
		if held {
			followUp.Allow = nil
		}
		return id, f.fleet.Continue(ctx, id, followUp)
	})
	return err
}

// send makes a stop apply to a request for another machine as it does to a local one.
// submit is told whether an earlier stop has taken away the request's permissions.
func (f fleetTasks) send(ctx context.Context, arrival *agent.Arrival, submit func(held bool) (id string, err error)) (string, error) {
	if cause := arrival.Stopped(); cause != nil {
		return "", &notSentError{cause}
	}
	id, err := submit(arrival.Held())
	if err != nil {
		return "", err
	}
	arrival.SentElsewhere(id)
	// A stop that came meanwhile could not find the task in the fleet yet.
	if cause := arrival.Stopped(); cause != nil {
		if _, err := f.fleet.Stop(ctx, id); err != nil {
			return "", errors.Join(cause, err)
		}
	}
	return id, nil
}

// isElsewhere reports whether a task is the fleet's, and not in this machine's log.
func isElsewhere(ctx context.Context, log *store.Store, id string) bool {
	if !fleetinfo.IsTask(id) {
		return false
	}
	_, err := log.Task(ctx, id)
	return err != nil
}

// Get prefers this machine's log, which has the tasks that it ran as a worker.
func (f fleetTasks) Get(ctx context.Context, id string, brief bool) (TaskView, error) {
	if isElsewhere(ctx, f.log, id) {
		detail, err := f.fleet.Detail(ctx, id, brief)
		return TaskView{TaskDetail: detail, Brief: brief}, err
	}
	view, err := f.Tasks.Get(ctx, id, brief)
	if err == nil && fleetinfo.IsTask(id) && !view.Status.Live() {
		// The log knows nothing of a follow-up that is still in the fleet's queue.
		if latest, err := f.fleet.Task(ctx, id); err == nil && latest.Turn > view.Run && latest.Status == store.Queued {
			view.Outcome, view.On = latest.Outcome, latest.On
		}
	}
	return view, err
}

// Delete leaves alone what a worker has logged, as that is its own record of what was done on its desktop.
func (f fleetTasks) Delete(ctx context.Context, id string) error {
	if !isElsewhere(ctx, f.log, id) {
		return f.Tasks.Delete(ctx, id)
	}
	if _, err := f.fleet.Task(ctx, id); err != nil {
		return err
	}
	return refuse(http.StatusConflict, "task %s is the fleet's: only its worker can delete its log, and the fleet forgets it after 30 days", id)
}

func (f fleetTasks) Pause(ctx context.Context, id, why string) error {
	if f.isRemote(ctx, id) {
		return f.fleet.Pause(ctx, id, true)
	}
	return f.Tasks.Pause(ctx, id, why)
}

func (f fleetTasks) Resume(ctx context.Context, id string) error {
	if f.isRemote(ctx, id) {
		return f.fleet.Pause(ctx, id, false)
	}
	return f.Tasks.Resume(ctx, id)
}

func (f fleetTasks) ResumeAll() int {
	f.fleet.Resume()
	return f.Tasks.ResumeAll()
}

func (f fleetTasks) Stop(ctx context.Context, id, trigger string, waiting func()) (control.Report, error) {
	if f.isRemote(ctx, id) {
		waiting()
		return f.fleet.Stop(ctx, id)
	}
	return f.Tasks.Stop(ctx, id, trigger, waiting)
}

// StopAll only waits for the fleet, as every local stop of everything is passed on to it by the daemon.
func (f fleetTasks) StopAll(trigger string, waiting func()) wire.StoppedAll {
	stopped := f.Tasks.StopAll(trigger, waiting)
	waiting()
	remote := f.fleet.AwaitStop()
	stopped.Stopped += remote.Stopped
	stopped.Unconfirmed = append(stopped.Unconfirmed, remote.Unconfirmed...)
	stopped.InFleet = remote.Unconfirmed
	return stopped
}

func (f fleetTasks) Approvals(ctx context.Context) []hitl.Request {
	return append(f.Tasks.Approvals(ctx), f.fleet.Approvals(ctx)...)
}

func (f fleetTasks) Answer(ctx context.Context, id string, decision hitl.Decision) error {
	err := f.Tasks.Answer(ctx, id, decision)
	if errors.Is(err, hitl.ErrNotPending) {
		return f.fleet.Answer(ctx, id, decision)
	}
	return err
}
