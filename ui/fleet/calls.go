package fleet

import (
	"context"
	"fmt"
	"net/http"

	"reins/agent"
	"reins/hitl"
	"reins/ui/fleet/fleetinfo"
)

// Call has the worker that has a task's log answer a request about it. It returns fleetinfo.ErrNotBegun if none has.
func (m *Member) Call(ctx context.Context, id string, call fleetinfo.Call) (fleetinfo.Response, error) {
	task, err := m.controllableTask(ctx, id)
	if err != nil {
		return fleetinfo.Response{}, err
	}
	if task.LogHolder() == "" {
		return fleetinfo.Response{}, fleetinfo.ErrNotBegun
	}
	told, err := m.askAtLength(ctx, task.LogHolder(), order{Do: doCall, turn: latestTurn(task), Call: call})
	if err != nil {
		return fleetinfo.Response{}, &agent.Refusal{Kind: agent.NotNow, Err: err}
	}
	return told.Response, nil
}

// AnswerCalls gives the worker what answers calls, which is made after the fleet has been joined.
func (m *Member) AnswerCalls(handler fleetinfo.CallHandler) { m.worker.callHandler.Store(&handler) }

func (w *worker) answerCall(o order) (answer, error) {
	handle := w.callHandler.Load()
	switch {
	case handle == nil:
		return answer{}, fmt.Errorf("%s is still starting: try again", w.Name)
	case o.Call.Method != http.MethodGet && w.Suspended():
		return answer{}, fmt.Errorf("the worker %s %s", w.Name, isSuspended)
	}
	permits := func(scope hitl.Scope) error { return w.Runner.Permits(w.policyFor(o.ID), scope) }
	return answer{Response: (*handle)(w.ctx, o.ID, o.Call, permits)}, nil
}
