package agent

import (
	"context"
	"maps"
	"slices"

	"reins/control"
	"reins/hitl"
)

// StopAll stops every run; trigger names what the person used.
func (r *Runner) StopAll(trigger string) control.Report {
	return r.options.Registry.StopAll(control.StoppedBy(trigger))
}

// Stop stops one task. Stopping one that has ended is a success that stops nothing.
func (r *Runner) Stop(ctx context.Context, id, trigger string) (control.Report, error) {
	live := r.find(id)
	switch {
	case live == nil:
		_, err := r.options.Store.Task(ctx, id)
		return control.Report{}, err
	case live.plan.role.client != nil && live.control.State() != control.Stopped:
		return r.stopMCP(control.StoppedBy(trigger)), nil
	}
	return live.control.Stop(control.StoppedBy(trigger)), nil
}

// stopMCP stops the runs of all MCP clients. The latch is set first, so that a run which is missed here is refused.
func (r *Runner) stopMCP(cause *control.Cause) control.Report {
	r.options.Latch.Set()
	var runs []*control.Run
	for _, live := range r.liveRuns() {
		if live.plan.role.client != nil {
			runs = append(runs, live.control)
		}
	}
	return control.StopTogether(runs, cause)
}

// Pause holds one task; why is for its log.
func (r *Runner) Pause(ctx context.Context, id, why string) error {
	live, err := r.mustBeLive(ctx, id)
	if err == nil {
		live.pause(why)
	}
	return err
}

// Resume lets a paused task go on.
func (r *Runner) Resume(ctx context.Context, id string) error {
	live, err := r.mustBeLive(ctx, id)
	if err == nil {
		live.resume()
	}
	return err
}

// PauseAll holds every live task and every request that is being checked, and returns how many were not paused yet.
func (r *Runner) PauseAll(why string) int {
	return r.eachArriving((*control.Run).Pause) + r.each(func(live *run) bool { return live.pause(why) })
}

// ResumeAll lets every paused task go on, and returns how many there were.
func (r *Runner) ResumeAll() int {
	return r.eachArriving((*control.Run).Resume) + r.each((*run).resume)
}

// eachArriving must come before each, as an arrival may become a live run in between.
func (r *Runner) eachArriving(change func(*control.Run) bool) (changed int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for arriving := range r.arriving {
		if change(arriving) {
			changed++
		}
	}
	return changed
}

// each goes through the live runs, those with a desktop first.
func (r *Runner) each(change func(*run) bool) (changed int) {
	runs := r.liveRuns()
	for _, seated := range []bool{true, false} {
		for _, live := range runs {
			if (live.hasDesktop() || !seated) && change(live) {
				changed++
			}
		}
	}
	return changed
}

func (r *Runner) liveRuns() []*run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.live))
}

func (r *Runner) mustBeLive(ctx context.Context, id string) (*run, error) {
	if live := r.find(id); live != nil && live.control.State() != control.Stopped {
		return live, nil
	}
	task, err := r.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	return nil, refuse(NotNow, "task %s has ended (%s)", id, task.Status)
}

// Approvals lists the requests that wait for an answer.
func (r *Runner) Approvals() []hitl.Request { return r.broker.Pending() }

// Answer settles a request.
func (r *Runner) Answer(id string, decision hitl.Decision) error {
	return r.broker.Answer(id, decision)
}

// Revoke takes a grant back, and ends a call that is using it.
func (r *Runner) Revoke(ctx context.Context, id string, scope hitl.Scope) error {
	live, err := r.mustBeLive(ctx, id)
	if err != nil {
		return err
	}
	if !live.revoke(scope) {
		return refuse(NotNow, "task %s does not hold %s", id, scope)
	}
	return nil
}

// Grants lists the live grants.
func (r *Runner) Grants() []hitl.Grant { return r.broker.Grants() }
