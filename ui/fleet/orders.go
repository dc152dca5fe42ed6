package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"

	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/ui/fleet/fleetinfo"
)

var errEnded = errors.New("that turn of the task is not running on this worker")

// handleOrder answers an order in a goroutine of its own, so that a slow one cannot delay a stop.
func (w *worker) handleOrder(message *nats.Msg) {
	parts := strings.Split(message.Subject, ".")
	var o order
	// An answer to any other subject would be a way to publish in this worker's name.
	if len(parts) != 4 || parts[1] != "ask" || !strings.HasPrefix(message.Reply, inboxPrefix+parts[2]+".") || json.Unmarshal(message.Data, &o) != nil {
		return
	}
	go func() {
		data, _ := json.Marshal(w.sign(w.executeOrder(parts[2], o))) // plain data cannot fail
		_ = message.Respond(data)                                    // the caller stops waiting in time
	}()
}

// sign completes an answer with the worker's name, and with its failure if there is one.
func (w *worker) sign(reply answer, err error) answer {
	reply.Worker = w.Name
	if err != nil {
		reply.Error = err.Error()
	}
	return reply
}

// stopReports makes sure that a stop is counted once. A stop arrives both as a stored flag and as a
// message, and only the message is answered, so the report of a flag that came first is kept for it.
type stopReports struct {
	mu         sync.Mutex
	flag       string // the key of the last one that stopped a run
	unreported control.Report
}

func (t *stopReports) keep(flag string, stop func() control.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if report := stop(); report.Stopped > 0 {
		t.flag, t.unreported = flag, report
	}
}

func (t *stopReports) report(flag string, stop func() control.Report) (answer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	report := stop()
	if t.flag == flag {
		t.flag, report = "", t.unreported
	}
	return answer{Stopped: report.Stopped, Frozen: len(report.Unconfirmed) > 0}, nil
}

func (w *worker) executeOrder(caller string, o order) (answer, error) {
	a := w.assignment()
	switch {
	case o.Do == doPing:
		return answer{}, nil
	case o.Do == doStopAll || o.Do == doStopOwn:
		stop := bulkStop{caller: caller, ownOnly: o.Do == doStopOwn}
		return w.stopReports.report(stop.flag(o.Sequence), func() control.Report { return w.stopAll(stop, o.Sequence) })
	case o.Do == doKey && fleetinfo.IsTask(o.ID):
		return w.giveKey(caller, o)
	case !fleetinfo.IsTask(o.ID) || !mayControl(caller, o.ID, w.Name, w.Operators):
		return answer{}, notYours(caller, o.ID)
	case o.Do == doShow:
		return w.answerAtLength(caller, func() (answer, error) { return w.show(o) })
	case o.Do == doCall:
		return w.answerAtLength(caller, func() (answer, error) { return w.answerCall(o) })
	case o.Do == doMore:
		return w.nextPart(o.More, caller)
	case o.Do == doStop:
		return w.stopReports.report(stopFlag(caller, o.turn), func() control.Report {
			if a == nil || a.turn != o.turn {
				return control.Report{}
			}
			return a.stopFor(caller)
		})
	case a == nil || a.turn != o.turn || a.started() == nil:
		return answer{}, errEnded
	}
	return answer{}, w.executeRunOrder(a, caller, o)
}

func (w *worker) show(o order) (answer, error) {
	if o.Brief {
		task, err := w.Runner.Task(w.ctx, o.ID)
		return answer{Task: &store.TaskDetail{Task: task}}, err
	}
	task, err := w.Runner.TaskDetail(w.ctx, o.ID)
	return answer{Task: &task}, err
}

func (w *worker) executeRunOrder(a *assignment, caller string, o order) error {
	switch o.Do {
	case doPause:
		a.started().Pause("paused by " + caller + " in the fleet")
	case doResume:
		a.started().Resume()
	case doSay:
		if !a.started().Correct(o.Text) {
			return errors.New("the task takes no message just now: wait for it to end")
		}
	case doAnswer:
		// Owning one task gives no say in another's requests.
		pending := w.Runner.Approvals()
		at := slices.IndexFunc(pending, func(r hitl.Request) bool { return r.ID == o.Approval && r.TaskID == a.ID })
		if at < 0 {
			return hitl.ErrNotPending
		}
		if _, whole := forOthers(pending[at]); !whole && o.Decision != hitl.Deny {
			return errors.New("the request is too long to be shown here: allow it on the worker")
		}
		return w.Runner.Answer(o.Approval, o.Decision)
	default:
		return fmt.Errorf("this worker does not know the order %q", o.Do)
	}
	return nil
}
