package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
	"reins/agent/journal"
	"reins/control"
	"reins/store"
)

// shutdownWait is how long a daemon that is shutting down tries to report its final state.
const shutdownWait = 500 * time.Millisecond

// releaseWait is how long a worker waits for its desktop, so that a busy one is not named as frozen.
const releaseWait = confirmWait / 4

// assignment is one job on this worker, from before its claim to after its result.
type assignment struct {
	job
	worker   *worker
	caller   string
	sequence uint64
	// readable says that the job's content is the real one.
	readable bool
	// malformed says why the job could not be decoded, or is nil.
	malformed error

	// These are guarded by worker.mu.
	cause  *control.Cause // the first stop
	handle *agent.Handle  // nil until it has started
	lease  *time.Timer    // nil until it has started

	readersMu sync.Mutex
	readers   map[string]publicKey // who may read the worker's reports on a sealed job
	sealer    *sealer              // for those readers; nil until it is needed
}

// isAuthorized keeps a member from queueing in another's name, or adding a turn to another's task.
func (a *assignment) isAuthorized() bool {
	return a.caller == ownerOf(a.ID) || a.Turn > 1 && a.acceptsOrdersFrom(a.caller)
}

func (a *assignment) acceptsOrdersFrom(caller string) bool {
	return mayControl(caller, a.ID, a.worker.Name, a.worker.Operators)
}

func (a *assignment) stopFor(caller string) control.Report {
	if !a.acceptsOrdersFrom(caller) {
		return control.Report{}
	}
	return a.stop(stoppedBy(caller))
}

// stop handles every kind of stop: an order, a stored flag or a lost lease. If the run has not started, it never will.
func (a *assignment) stop(cause *control.Cause) (report control.Report) {
	var handle *agent.Handle
	a.worker.update(func() {
		handle = a.handle
		if a.cause == nil {
			a.cause, report.Stopped = cause, 1
		}
	})
	if handle != nil {
		return handle.Stop(cause, releaseWait)
	}
	return report
}

func (a *assignment) isStopped() (stopped bool) {
	a.worker.update(func() { stopped = a.cause != nil })
	return stopped
}

func (a *assignment) started() (handle *agent.Handle) {
	a.worker.update(func() { handle = a.handle })
	return handle
}

// runAndRecord runs a claimed job to its end, and records that.
func (a *assignment) runAndRecord() {
	w := a.worker
	ctx, cancel := context.WithCancel(context.WithoutCancel(w.ctx))
	defer cancel()
	outcome := a.run(ctx)
	told := taskText{Title: a.title(), Detail: outcome.Detail}
	put := func(ctx context.Context) error {
		value, _ := json.Marshal(result{Status: outcome.Status, Reason: outcome.Reason, storedText: a.sealText(told)}) // plain data cannot fail
		_, err := w.bucket.Put(ctx, join("result", w.Name, a.key()), value)
		if errors.Is(err, nats.ErrMaxPayload) {
			told.Detail = "how it ended is too long for the fleet's server: look at it on " + w.Name
		}
		return err
	}
	defer context.AfterFunc(w.ctx, func() { time.AfterFunc(shutdownWait, cancel) })()
	// If the result cannot be stored, the other members show the task as failed.
	_ = w.retry(ctx, storingResult, put)
}

// fail ends the job because the worker cannot do something that it needs.
func (a *assignment) fail(activity string, err error) {
	a.stop(&control.Cause{Reason: control.Failure, Message: fmt.Sprintf("%s cannot %s: %v", a.worker.Name, activity, err)})
}

func (a *assignment) leaseRanOut() {
	message := "the worker lost the fleet's server, where a stop could not have reached it"
	if err := a.worker.faults.latest(beating); err != nil {
		message += ": " + err.Error()
	}
	a.stop(&control.Cause{Reason: control.Failure, Message: message})
}

// title is the task's, less every secret that this worker knows of; empty if the job does not tell it.
func (a *assignment) title() string {
	if handle := a.started(); handle != nil {
		return handle.Title()
	}
	if !a.readable || a.Turn > 1 {
		return ""
	}
	title, _ := a.worker.Runner.TitleOf(*a.Request) // a request that is not valid has none
	return title
}

func (a *assignment) run(ctx context.Context) store.Outcome {
	w := a.worker
	// The flags are read as the watch on them begins, so there is no moment at which one could be missed.
	checked := w.followAll(ctx, watch{activity: watchingStops, handle: a.applyStopFlag, failed: func(err error) { a.fail(watchingStops, err) }},
		join("stop.*", a.key()), "stopall.>", join("stopown", a.caller, "*"))
	var noKey error
	if !a.readable && a.malformed == nil {
		noKey = a.fetchKey(ctx)
	}
	for _, loaded := range []<-chan struct{}{checked, a.watchReaders(ctx)} {
		select {
		case <-loaded:
		case <-w.ctx.Done():
			a.stop(&control.Cause{Reason: control.Shutdown, Message: "reins was shut down"})
		}
	}
	var stoppedTo map[bulkStop]uint64
	w.update(func() { stoppedTo = maps.Clone(w.stoppedTo) })
	for stop, upTo := range stoppedTo {
		w.stopAll(stop, upTo)
	}
	if a.malformed != nil {
		a.fail("read the task, which may be from a later reins", a.malformed)
	}
	if noKey != nil {
		a.stop(&control.Cause{Reason: control.Failure, Message: noKey.Error()})
	}
	handle, err := a.start(ctx)
	if err != nil {
		return journal.OutcomeOf(err)
	}
	w.changed.notify()
	for change := w.Store.NextChange(); ; change, _ = change.Latest() {
		select {
		case <-handle.Done():
			return handle.Outcome()
		case <-change.Done:
			// Of a run that has been stopped only the result is news, and the server may be passing on many more stops.
			if !a.isStopped() {
				w.changed.notify()
			}
		}
	}
}

func (a *assignment) applyStopFlag(flag jetstream.KeyValueEntry) {
	parts := strings.Split(flag.Key(), ".")
	if string(flag.Value()) != stopValue || len(parts) < 3 {
		return
	}
	_, upTo, isBulk := bulkStopOf(parts)
	if parts[0] == "stop" || isBulk && a.sequence <= upTo {
		a.worker.stopReports.keep(flag.Key(), func() control.Report { return a.stopFor(parts[1]) })
	}
}

// start begins the run. Its handle is registered before its first step, so that no stop can miss it.
func (a *assignment) start(ctx context.Context) (handle agent.Handle, err error) {
	w := a.worker
	var cause *control.Cause
	w.update(func() { cause = a.cause })
	if cause != nil {
		return handle, cause
	}
	policy := w.policyFor(a.ID)
	policy.Arrived = func(arrived agent.Handle) {
		w.update(func() {
			cause, a.handle, a.lease = a.cause, &arrived, time.AfterFunc(leaseLength, a.leaseRanOut)
		})
		if cause != nil {
			arrived.Stop(cause, 0)
		}
	}
	if a.Turn > 1 {
		return w.Runner.HostAgain(ctx, *a.FollowUp, policy)
	}
	a.Request.On, a.Request.Dir = "", "" // the folder was on another machine
	handle, err = w.Runner.Host(*a.Request, policy)
	if refusal, refused := errors.AsType[*agent.Refusal](err); refused {
		err = errors.New(refusal.Error())
	}
	return handle, err
}
