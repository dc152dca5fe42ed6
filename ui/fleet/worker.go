package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"reins/control"
	"reins/control/latch"
	"reins/ui/fleet/fleetinfo"
)

const (
	// redeliverAfter is for a job whose worker died before it claimed it.
	redeliverAfter = 5 * time.Second
	// lookEvery finds such a job, of which nobody is told.
	lookEvery = 2 * time.Second
	// stopsFirst is how long after an outage a worker takes no job, so that the stops which were made during it arrive first.
	stopsFirst = 2 * time.Second
)

// worker takes jobs one at a time.
type worker struct {
	*Member
	consumers []jetstream.Consumer
	// news is of a job, and changed of anything that the heartbeat tells.
	news, changed changes
	begun         map[turn]bool // all that this daemon has ever claimed
	tally         tally

	mu        sync.Mutex
	suspended *latch.Latch        // changed under mu, so that no job is taken past a stop
	current   *assignment         // nil between jobs
	stoppedTo map[bulkStop]uint64 // the last job that each covers
}

func (w *worker) init(m *Member) {
	w.Member, w.stoppedTo, w.begun = m, map[bulkStop]uint64{}, map[turn]bool{}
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
	w.changed.announce()
}

// Resume takes jobs again.
func (m *Member) Resume() {
	w := &m.worker
	w.update(w.suspended.Lift)
	w.news.announce()
	w.changed.announce()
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
	if _, err := w.tell(ctx, false); err != nil {
		return err
	}
	_, ownErr := w.conn.Subscribe(join("reins.ask.*", w.Name), w.obey)
	_, allErr := w.conn.Subscribe(join("reins.ask.*", all), w.obey)
	// A member says so once its job is safe in the stream.
	_, newsErr := w.conn.Subscribe("reins.queued.*", func(*nats.Msg) { w.news.announce() })
	return errors.Join(ownErr, allErr, newsErr)
}

// pickUp fetches only when it can start at once, so that no job waits here while another worker is free.
func (w *worker) pickUp() {
	var reconnects uint64
	for first := 0; w.ctx.Err() == nil; first++ {
		if now := w.conn.Stats().Reconnects; now != reconnects {
			reconnects = now
			_ = control.Sleep(w.ctx, stopsFirst)
			continue
		}
		news, took := w.news.coming(), false
		for i := 0; i < len(w.consumers) && !took && !w.Suspended() && w.ctx.Err() == nil; i++ {
			// By turns, so that no queue starves another.
			if batch, err := w.consumers[(first+i)%len(w.consumers)].FetchNoWait(1); err == nil {
				if message := w.first(batch); message != nil {
					w.take(message)
					took = true
				}
			}
		}
		if !took {
			select {
			case <-news:
			case <-time.After(lookEvery):
			case <-w.ctx.Done():
			}
		}
	}
}

func (w *worker) first(batch jetstream.MessageBatch) jetstream.Msg {
	select {
	case message := <-batch.Messages():
		return message
	case <-w.link.coming():
	case <-w.ctx.Done():
	}
	return nil
}

// take claims a job and runs it. From the claim on it is this worker's for good: clicks cannot be repeated safely.
func (w *worker) take(message jetstream.Msg) {
	a := &assignment{worker: w, caller: strings.Split(message.Subject(), ".")[2], readers: map[string]publicKey{w.Name: w.keys.public}}
	details, err := message.Metadata()
	if err != nil || json.Unmarshal(message.Data(), &a.job) != nil || !fleetinfo.IsTask(a.ID) || !a.isRightful() {
		_ = message.Term() // or it comes again, to the same end
		return
	}
	if !a.canBeRead() {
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
		_ = message.Nak() // likewise
		return
	}
	defer w.changed.announce()
	defer w.update(func() { w.current = nil })
	mine, err := w.claim(a.turn)
	if err != nil {
		return
	}
	_ = message.Ack() // if it is lost, the next worker finds the claim
	if mine {
		a.see()
	}
}

// claim goes on until it knows: a write that timed out may have been made.
func (w *worker) claim(t turn) (mine bool, err error) {
	value, _ := json.Marshal(claim{Worker: w.Name, Life: w.life}) // plain data cannot fail
	unsure := false
	err = w.persist(w.ctx, func(ctx context.Context) error {
		_, err := w.bucket.Create(ctx, join("claim", t.key()), value)
		switch {
		case errors.Is(err, jetstream.ErrKeyExists) && unsure:
			var entry jetstream.KeyValueEntry
			entry, err = w.bucket.Get(ctx, join("claim", t.key()))
			if err == nil {
				mine = string(entry.Value()) == string(value) && !w.begun[t]
			}
		case errors.Is(err, jetstream.ErrKeyExists):
			return nil
		default:
			mine, unsure = err == nil, true
		}
		return err
	})
	if mine {
		w.begun[t] = true
	}
	return mine, err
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
