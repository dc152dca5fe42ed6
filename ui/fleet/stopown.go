package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"reins/control"
	"reins/ui/fleet/fleetinfo"
)

const (
	// askAgainAfter spaces out the orders to a worker that has not confirmed.
	askAgainAfter = time.Second
)

// This fails to compile if AwaitStop could take longer than clients wait for it.
const _ = uint64(fleetinfo.StopWait - (callLimit + 2*confirmWait))

// DescribeUnconfirmed tells a person who has not confirmed a stop, and what follows from that.
func DescribeUnconfirmed(names []string) string {
	text := fmt.Sprint("the stop was not confirmed by ", strings.Join(names, ", "), "; ")
	if slices.Contains(names, fleetinfo.Server) {
		return text + "your tasks in the fleet may go on until reins reaches it, and reins keeps trying"
	}
	return text + "a worker that has lost the server stops by itself within 5 s"
}

// ownStop is one stop of all the jobs that this member has queued.
type ownStop struct {
	number int
	// first is how its first attempt went; tried is closed once that is set.
	first control.Report
	tried chan struct{}
	// unconfirmed is how its latest attempt went.
	unconfirmed atomic.Pointer[[]string]
}

// StopOwn stops every job that this member has queued so far, wherever it is, and goes on trying
// until all have confirmed, across a restart too. It touches memory only, so a stop can call it.
func (m *Member) StopOwn() {
	stop := &ownStop{number: m.outbox.beginStop(), tried: make(chan struct{})}
	m.latestStop.Store(stop)
	go m.deliver(stop)
}

// AwaitStop returns how the first attempt at the latest StopOwn went.
func (m *Member) AwaitStop() control.Report {
	stop := m.latestStop.Load()
	if stop == nil {
		return control.Report{}
	}
	select {
	case <-stop.tried:
		return stop.first
	case <-time.After(fleetinfo.StopWait):
		return control.Report{Unconfirmed: []string{fleetinfo.Server}}
	}
}

// unconfirmed names those who have yet to confirm the latest StopOwn.
func (m *Member) unconfirmed() []string {
	if stop := m.latestStop.Load(); stop != nil && stop.unconfirmed.Load() != nil {
		return *stop.unconfirmed.Load()
	}
	return nil
}

func (m *Member) deliver(stop *ownStop) {
	if m.outbox.hasSent() {
		stop.first = m.attempt(stop)
	}
	m.outbox.flush()
	close(stop.tried)
	if len(stop.first.Unconfirmed) > 0 {
		m.OnUnconfirmed(stop.first.Unconfirmed)
	}
	// Joining may show that there are jobs which this home has no note of.
	select {
	case <-m.joined:
	case <-m.ctx.Done():
		return
	}
	for left := stop.first.Unconfirmed; m.outbox.stopCount() == stop.number; left = m.attempt(stop).Unconfirmed {
		switch {
		case !m.outbox.hasSent():
			stop.unconfirmed.Store(nil)
			m.outbox.noteRecorded(stop.number, 0)
			return
		case !m.outbox.isRecorded(stop.number):
			_ = control.Sleep(m.ctx, retryGap)
		case len(left) > 0:
			_ = control.Sleep(m.ctx, askAgainAfter)
		default:
			return
		}
		if m.ctx.Err() != nil {
			return
		}
	}
}

// attempt sends the stop as an order to the workers that have one of the jobs, and as a flag for all others.
func (m *Member) attempt(stop *ownStop) (report control.Report) {
	ctx, cancel := context.WithTimeout(m.connected, callLimit)
	defer cancel()
	// Only a daemon that has just started has to wait for its view here.
	limited, cancelLook := context.WithTimeout(ctx, callLimit/4)
	defer cancelLook()
	_ = m.readView(limited, 0, func(*view) {})
	var before, after ownJobs
	m.view.readNow(func(v *view) { before = v.ownJobs(m.Name) })

	upTo, err := m.outbox.lastCovered(ctx, stop.number, m.lastInStream)
	orders := stopOrders{member: m, order: order{Do: doStopOwn, Sequence: upTo}, answers: map[string]answer{}}
	if err == nil {
		orders.send(before.workers)
		_, err = m.writeStopFlag(ctx, bulkStop{caller: m.Name, ownOnly: true}.flag(upTo))
	}
	if err == nil {
		m.outbox.noteRecorded(stop.number, upTo)
		// A worker that claims a job from now on reads the flag first. One that did so before is now in view.
		err = m.readLatestView(ctx, func(v *view) { after = v.ownJobs(m.Name) })
		orders.send(after.workers)
		report.Stopped = before.waiting
	}
	orders.asking.Wait()
	// The jobs of the others were counted while they waited.
	for _, name := range before.workers {
		report.Stopped += orders.answers[name].Stopped
	}
	for _, name := range sortedSet(before.workers, after.workers) {
		if told := orders.answers[name]; told.Worker == "" || told.Error != "" || told.Frozen {
			report.Unconfirmed = append(report.Unconfirmed, name)
		}
	}
	if m.note(storingStop, err) != nil {
		report.Unconfirmed = append(report.Unconfirmed, fleetinfo.Server)
	}
	stop.unconfirmed.Store(&report.Unconfirmed)
	return report
}

// stopOrders sends one order to several workers at once, and gathers their answers.
type stopOrders struct {
	member *Member
	order  order
	asking sync.WaitGroup

	mu      sync.Mutex
	answers map[string]answer // empty for a worker that was asked, and has not answered
}

func (s *stopOrders) send(workers []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range workers {
		if _, asked := s.answers[name]; asked {
			continue
		}
		s.answers[name] = answer{}
		s.asking.Go(func() {
			ctx, cancel := context.WithTimeout(s.member.connected, confirmWait)
			defer cancel()
			told, _ := s.member.ask(ctx, name, s.order) // the answer shows a failure too
			s.mu.Lock()
			defer s.mu.Unlock()
			s.answers[name] = told
		})
	}
}

// ownJobs are those that one member has queued, and that are not known to have ended.
type ownJobs struct {
	waiting int
	workers []string // sorted
}

func (j ownJobs) none() bool { return j.waiting+len(j.workers) == 0 }

func (v *view) ownJobs(caller string) (jobs ownJobs) {
	for id := range v.tasks {
		task, found := v.task(id, caller)
		if !found {
			continue
		}
		_, own := v.tasks[id][task.Turn].queued[caller]
		worker := v.workers[task.Worker]
		switch {
		case !own || time.Since(task.CreatedAt) > waitsFor:
		case task.Status.Live() && task.Worker == "":
			jobs.waiting++
		case task.Status.Live(), task.Reason == WorkerLost && worker.fellSilentInRun() && worker.Run.turn == latestTurn(task):
			jobs.workers = append(jobs.workers, task.Worker)
		}
	}
	jobs.workers = sortedSet(jobs.workers)
	return jobs
}

// findSent looks on the server for jobs in this member's name, as the home may be newer than they are.
func (m *Member) findSent(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watcher, err := m.bucket.Watch(ctx, join("task", m.Name, ">"), jetstream.MetaOnly())
	if err != nil {
		return err
	}
	entry, open := <-watcher.Updates()
	if !open {
		return fmt.Errorf("%s does not list its tasks", fleetinfo.Server)
	}
	cancel()
	for range watcher.Updates() { // the library's goroutine ends only once all is read
	}
	if entry != nil {
		m.outbox.update(m.outbox.sent.Set)
		m.outbox.flush()
	}
	return nil
}

// trackSent notices when all of this member's jobs have ended, after which a stop has nothing to wait for.
func (m *Member) trackSent() {
	for m.outbox.await(m.ctx, m.outbox.hasSent) == nil && m.ctx.Err() == nil {
		m.outbox.forgetSent(func() bool { return m.allEnded(m.ctx) })
		_ = control.Sleep(m.ctx, askAgainAfter)
	}
	limited, cancel := context.WithTimeout(m.connected, shutdownWait)
	defer cancel()
	m.outbox.forgetSent(func() bool { return m.allEnded(limited) })
}

// allEnded asks the server, as a view that is cut off from it takes every worker for lost.
func (m *Member) allEnded(ctx context.Context) (ended bool) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	return m.readLatestView(ctx, func(v *view) { ended = v.ownJobs(m.Name).none() }) == nil && ended
}
