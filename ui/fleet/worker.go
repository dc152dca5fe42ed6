package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
	"reins/control"
	"reins/control/latch"
	"reins/ui/fleet/fleetinfo"
)

const (
	// redeliverAfter is for a job whose worker died before it claimed it.
	redeliverAfter = 5 * time.Second
	// pollEvery is how often a worker looks for such jobs, as they are not announced.
	pollEvery = 2 * time.Second
	// fetchWait is how long the library waits for a queue's answer. It then reports the silence as an empty queue.
	fetchWait = time.Second
	// reconnectDelay is how long after an outage a worker takes no job, so that the stops which were made during it arrive first.
	reconnectDelay = 2 * time.Second
)

// worker takes jobs one at a time.
type worker struct {
	*Member
	consumers []jetstream.Consumer
	// jobQueued fires when there may be a job to take, and changed when the heartbeat is out of date.
	jobQueued, changed broadcast
	claimed            map[turn]bool // all that this daemon has ever claimed
	stopReports        stopReports
	longAnswers        longAnswers
	callHandler        atomic.Pointer[fleetinfo.CallHandler]

	mu        sync.Mutex
	suspended *latch.Latch        // changed under mu, so that no job is taken past a stop
	current   *assignment         // nil between jobs
	stoppedTo map[bulkStop]uint64 // the last job that each covers
}

func (w *worker) init(m *Member) {
	w.Member, w.stoppedTo, w.claimed = m, map[bulkStop]uint64{}, map[turn]bool{}
	w.longAnswers.byName = map[string]*longAnswer{}
	w.suspended = fleetinfo.SuspendedLatch(w.Home)
}

// Suspend ends the taking of jobs, also across a restart. It touches memory only, so a stop can call it.
func (m *Member) Suspend() {
	w := &m.worker
	w.update(func() {
		w.suspended.Set()
		if w.current != nil && w.current.cause == nil {
			w.current.cause = control.StoppedBy("a stop at the worker")
		}
	})
	w.changed.notify()
}

// Resume takes jobs again.
func (m *Member) Resume() {
	w := &m.worker
	w.update(w.suspended.Lift)
	w.jobQueued.notify()
	w.changed.notify()
}

// Suspended reports whether jobs are left to others.
func (m *Member) Suspended() bool { return m.worker.suspended.IsSet() }

func (w *worker) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *worker) setUp(ctx context.Context) error {
	w.consumers = nil
	for _, target := range w.targets() {
		consumer, err := w.stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: target, FilterSubject: join("reins.task.*", target), AckWait: redeliverAfter,
		})
		if err != nil {
			return err
		}
		w.consumers = append(w.consumers, consumer)
	}
	if _, err := w.sendHeartbeat(ctx, false); err != nil {
		return err
	}
	_, ownErr := w.conn.Subscribe(join("reins.ask.*", w.Name), w.handleOrder)
	_, allErr := w.conn.Subscribe(join("reins.ask.*", all), w.handleOrder)
	// A member says so once its job is safe in the stream.
	_, newsErr := w.conn.Subscribe("reins.queued.*", func(news *nats.Msg) {
		// An earlier reins names no target.
		if len(news.Data) == 0 || slices.Contains(w.targets(), string(news.Data)) {
			w.jobQueued.notify()
		}
	})
	return errors.Join(ownErr, allErr, newsErr)
}

// takeJobs fetches only when it can start at once, so that no job waits here while another worker is free.
func (w *worker) takeJobs() {
	var reconnects uint64
	for first := 0; w.ctx.Err() == nil; first++ {
		if now := w.conn.Stats().Reconnects; now != reconnects {
			reconnects = now
			_ = control.Sleep(w.ctx, reconnectDelay)
			continue
		}
		jobQueued, took := w.jobQueued.wait(), false
		var failure error
		for i := 0; i < len(w.consumers) && !took && !w.Suspended() && w.ctx.Err() == nil; i++ {
			// By turns, so that no queue starves another.
			message, err := w.fetch(w.consumers[(first+i)%len(w.consumers)])
			failure = cmp.Or(failure, err)
			if message != nil {
				w.take(message)
				took = true
			}
		}
		_ = w.note(takingTasks, failure)
		if !took {
			select {
			case <-jobQueued:
			case <-time.After(pollEvery):
			case <-w.ctx.Done():
			}
		}
	}
}

// fetch returns a queue's next job, or nil if there is none.
func (w *worker) fetch(queue jetstream.Consumer) (jetstream.Msg, error) {
	asked := time.Now()
	batch, err := queue.FetchNoWait(1)
	if err != nil {
		return nil, err
	}
	select {
	case message := <-batch.Messages():
		if message != nil {
			return message, nil
		}
	case <-w.reconnected.wait():
		return nil, nil
	case <-w.ctx.Done():
		return nil, nil
	}
	err = batch.Error()
	switch {
	case errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrConsumerDeleted):
		return nil, fmt.Errorf("the server has lost the queue %q: restart this daemon, which makes it again", queue.CachedInfo().Name)
	case err == nil && time.Since(asked) >= fetchWait:
		return nil, fmt.Errorf("the queue %q does not answer: %w", queue.CachedInfo().Name, nats.ErrTimeout)
	}
	return nil, err
}

// take claims a job and runs it. From the claim on it is this worker's for good: clicks cannot be repeated safely.
func (w *worker) take(message jetstream.Msg) {
	a := &assignment{worker: w, caller: strings.Split(message.Subject(), ".")[2], readers: map[string]publicKey{w.Name: w.keys.public}}
	details, err := message.Metadata()
	a.malformed = decodeWhole(bytes.NewReader(message.Data()), &a.job)
	if a.malformed == nil && a.Sealed == nil && !a.matches(a.turn) {
		a.malformed = errNotATask
	}
	// Such a job is not claimed, or its sender could make another's task fail.
	if err != nil || !fleetinfo.IsTask(a.ID) || !a.isAuthorized() {
		slog.Warn("fleet: dropped a job that names no task of its sender's", "sender", a.caller, "task", a.ID)
		_ = message.Term() // if this fails, the job is redelivered and rejected again
		return
	}
	if a.malformed == nil && !a.canBeRead() {
		_ = message.NakWithDelay(redeliverAfter) // it waits for its submitter, and the jobs behind it go first
		return
	}
	a.sequence = details.Sequence.Stream
	w.update(func() {
		if !w.suspended.IsSet() {
			w.current = a
		}
	})
	if w.assignment() == nil {
		_ = message.Nak() // suspended: leave the job to another worker
		return
	}
	defer w.changed.notify()
	defer w.update(func() { w.current = nil })
	mine, err := w.claim(a.turn)
	if err != nil {
		return
	}
	_ = message.Ack() // if it is lost, the next worker finds the claim
	if mine {
		a.runAndRecord()
	}
}

// claim retries until it knows who has the turn, because a write that timed out may have succeeded.
func (w *worker) claim(t turn) (mine bool, err error) {
	value, _ := json.Marshal(claim{Worker: w.Name, InstanceID: w.instanceID}) // plain data cannot fail
	unsure := false
	err = w.retry(w.ctx, takingTasks, func(ctx context.Context) error {
		_, err := w.bucket.Create(ctx, join("claim", t.key()), value)
		switch {
		case errors.Is(err, jetstream.ErrKeyExists) && unsure:
			var entry jetstream.KeyValueEntry
			entry, err = w.bucket.Get(ctx, join("claim", t.key()))
			if err == nil {
				mine = string(entry.Value()) == string(value) && !w.claimed[t]
			}
		case errors.Is(err, jetstream.ErrKeyExists):
			return nil
		default:
			mine, unsure = err == nil, true
		}
		return err
	})
	if mine {
		w.claimed[t] = true
	}
	return mine, err
}

func (w *worker) policyFor(id string) agent.FleetPolicy {
	return agent.FleetPolicy{TaskID: id, Ceiling: w.ceiling, NeedsSandbox: w.Sandbox}
}

func (w *worker) assignment() (a *assignment) {
	w.update(func() { a = w.current })
	return a
}

func (w *worker) stopAll(stop bulkStop, upTo uint64) control.Report {
	w.update(func() { w.stoppedTo[stop] = max(w.stoppedTo[stop], upTo) })
	if a := w.assignment(); a != nil && a.sequence <= upTo && stop.isFor(a.caller) {
		return a.stopFor(stop.caller)
	}
	return control.Report{}
}

func stoppedBy(caller string) *control.Cause {
	return control.StoppedBy(fmt.Sprint(caller, " in the fleet"))
}
