package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
	"reins/agent/journal"
	"reins/control"
	"reins/store"
)

// lastWords is how long a daemon that is ending tries to tell of its run's end.
const lastWords = 500 * time.Millisecond

// releaseWait is how long a worker waits for its desktop, so that a busy one is not named as frozen.
const releaseWait = confirmWait / 4

var errLostServer = &control.Cause{Reason: control.Failure, Message: "the worker lost the fleet's server, where a stop could not have reached it"}

// assignment is one job on this worker, from before its claim to after its result.
type assignment struct {
	job
	worker   *worker
	caller   string
	sequence uint64
	// readable says that the job's content is the real one.
	readable bool

	// These are guarded by worker.mu.
	cause   *control.Cause       // the first stop
	visit   *agent.Handle        // nil until it has started
	lease   *time.Timer          // likewise
	readers map[string]publicKey // of what the worker tells about a sealed job
}

// isRightful keeps a member from queueing in another's name, or adding a turn to another's task.
func (a *assignment) isRightful() bool {
	if a.Sealed == nil && !a.fits(a.turn) {
		return false
	}
	return a.caller == ownerOf(a.ID) || a.Turn > 1 && a.obeys(a.caller)
}

func (a *assignment) obeys(caller string) bool {
	return mayControl(caller, a.ID, a.worker.Name, a.worker.Operators)
}

func (a *assignment) stopFor(caller string) control.Report {
	if !a.obeys(caller) {
		return control.Report{}
	}
	return a.stop(stoppedBy(caller))
}

// stop is where a message, a flag and a lost lease all end. One that comes before the start prevents it.
func (a *assignment) stop(cause *control.Cause) (report control.Report) {
	var visit *agent.Handle
	a.worker.update(func() {
		visit = a.visit
		if a.cause == nil {
			a.cause, report.Stopped = cause, 1
		}
	})
	if visit != nil {
		return visit.Stop(cause, releaseWait)
	}
	return report
}

func (a *assignment) started() (visit *agent.Handle) {
	a.worker.update(func() { visit = a.visit })
	return visit
}

// see runs a claimed job to its end, and records that.
func (a *assignment) see() {
	w := a.worker
	ctx, over := context.WithCancel(context.WithoutCancel(w.ctx))
	defer over()
	outcome := a.run(ctx)
	told := a.sealWords(words{Title: a.title(), Detail: outcome.Detail})
	value, _ := json.Marshal(result{Status: outcome.Status, Reason: outcome.Reason, storedWords: told}) // plain data cannot fail
	defer context.AfterFunc(w.ctx, func() { time.AfterFunc(lastWords, over) })()
	// If it cannot be told, the fleet takes the task for failed.
	_ = w.persist(ctx, func(ctx context.Context) error {
		_, err := w.bucket.Put(ctx, join("result", w.Name, a.key()), value)
		return err
	})
}

// title is the task's, less every secret that this worker knows of; empty if the job does not tell it.
func (a *assignment) title() string {
	if visit := a.started(); visit != nil {
		return visit.Title()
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
	checked := make(chan struct{})
	ready := sync.OnceFunc(func() { close(checked) })
	go w.watch(ctx, []string{join("stop.*", a.key()), "stopall.>", join("stopown", a.caller, "*")}, func(entry jetstream.KeyValueEntry) {
		if entry == nil {
			ready()
		} else {
			a.heed(entry)
		}
	})
	var noKey error
	if !a.readable {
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
	if noKey != nil {
		a.stop(&control.Cause{Reason: control.Failure, Message: noKey.Error()})
	}
	visit, err := a.start(ctx)
	if err != nil {
		return journal.OutcomeOf(err)
	}
	w.changed.announce()
	for change := w.Store.NextChange(); ; change, _ = change.Latest() {
		select {
		case <-visit.Done():
			return visit.Outcome()
		case <-change.Done:
			w.changed.announce()
		}
	}
}

func (a *assignment) heed(flag jetstream.KeyValueEntry) {
	parts := strings.Split(flag.Key(), ".")
	if string(flag.Value()) != stopValue || len(parts) < 3 {
		return
	}
	_, upTo, isBulk := bulkStopOf(parts)
	if parts[0] == "stop" || isBulk && a.sequence <= upTo {
		a.worker.tally.keep(flag.Key(), func() control.Report { return a.stopFor(parts[1]) })
	}
}

// start lets the run go only once a stop can find it.
func (a *assignment) start(ctx context.Context) (visit agent.Handle, err error) {
	w := a.worker
	var cause *control.Cause
	w.update(func() { cause = a.cause })
	if cause != nil {
		return visit, cause
	}
	guest := agent.FleetPolicy{TaskID: a.ID, Ceiling: w.ceiling, Arrived: func(arrived agent.Handle) {
		w.update(func() {
			cause, a.visit, a.lease = a.cause, &arrived, time.AfterFunc(leaseLength, func() { a.stop(errLostServer) })
		})
		if cause != nil {
			arrived.Stop(cause, 0)
		}
	}}
	if a.Turn > 1 {
		return w.Runner.HostAgain(ctx, *a.FollowUp, guest)
	}
	a.Request.On, a.Request.Dir = "", "" // the folder was on another machine
	visit, err = w.Runner.Host(*a.Request, guest)
	if refusal, refused := errors.AsType[*agent.Refusal](err); refused {
		err = errors.New(refusal.Error())
	}
	return visit, err
}
