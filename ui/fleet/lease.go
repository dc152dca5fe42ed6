package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"reins/control"
	"reins/hitl"
)

const (
	// busyBeat and idleBeat are how often a worker sends a heartbeat.
	busyBeat = time.Second
	idleBeat = 5 * time.Second
	// leaseLength is how long a run outlasts the last heartbeat that the server took.
	leaseLength = 4 * time.Second
	// beatGap gathers a busy run's many steps into one heartbeat.
	beatGap = 40 * time.Millisecond
)

// validFor is how long after this heartbeat others count its worker as alive. A lost one has stopped its run well before.
func (h heartbeat) validFor() time.Duration {
	if h.Run != nil {
		return 2 * leaseLength
	}
	return 3 * idleBeat
}

func (w *worker) heartbeat() heartbeat {
	h := heartbeat{InstanceID: w.instanceID, Key: w.keys.public, Labels: w.Labels, Allow: w.ceiling, Sandbox: w.Sandbox, Operators: w.Operators, Suspended: w.Suspended(), Problem: w.faults.String()}
	a := w.assignment()
	if a == nil || a.started() == nil {
		return h
	}
	status, told := a.started().Outcome().Status, taskText{Title: a.started().Title(), Step: a.started().Step()}
	for _, request := range w.Runner.Approvals() {
		if request.TaskID == a.ID {
			told.Approval, _ = forOthers(request)
			told.Picture = request.Picture
		}
	}
	h.Run = &liveRun{turn: a.turn, Status: status, storedText: a.sealText(told)}
	return h
}

// largestRequest keeps a heartbeat well within the 1 MB that a NATS server takes by default.
const largestRequest = 256 << 10

// forOthers returns a request as other members see it. whole is false if it had
// to be cut, and then they can only deny it.
func forOthers(request hitl.Request) (shared *hitl.Request, whole bool) {
	request.Picture = nil               // taskText has it
	encoded, _ := json.Marshal(request) // plain data cannot fail
	if len(encoded) <= largestRequest {
		return &request, true
	}
	request.Action = fmt.Sprintf("This request is too long to send, so it can be allowed only on the worker. It begins: %.2000s…", request.Action)
	request.Also = nil
	return &request, false
}

// sendHeartbeat sends a heartbeat, which renews the run's lease from the moment of its sending.
func (w *worker) sendHeartbeat(ctx context.Context, left bool) (next time.Duration, err error) {
	h, sent := w.heartbeat(), time.Now()
	h.Left = left
	next = idleBeat
	if h.Run != nil {
		next = busyBeat
	}
	value, _ := json.Marshal(h) // plain data cannot fail
	if _, err := w.bucket.Put(ctx, join("worker", w.Name), value); err != nil {
		return retryGap, err
	}
	w.update(func() {
		if a := w.current; a != nil && a.lease != nil && h.Run != nil && h.Run.turn == a.turn {
			a.lease.Reset(leaseLength - time.Since(sent))
		}
	})
	return next, nil
}

func (w *worker) sendHeartbeats() {
	for w.ctx.Err() == nil {
		changed := w.changed.wait()
		limited, cancel := context.WithTimeout(w.ctx, busyBeat+busyBeat/2)
		next, err := w.sendHeartbeat(limited, false)
		_ = w.note(beating, err) // if failures go on, the lease runs out and stops the run
		cancel()
		_ = control.Sleep(w.ctx, beatGap)
		select {
		case <-changed:
		case <-time.After(next - beatGap):
		case <-w.ctx.Done():
		}
	}
	w.suspended.Flush()
	limited, cancel := context.WithTimeout(context.Background(), shutdownWait)
	defer cancel()
	_, _ = w.sendHeartbeat(limited, true) // if not, the others see it fall silent
}
