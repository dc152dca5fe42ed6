package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"reins/agent"
	"reins/control/latch"
	"reins/store/config"
	"reins/ui/fleet/fleetinfo"
)

// outbox puts this member's submissions and its stops of everything in one order.
// No job enters the stream from a stop until the server has that stop, so the stream's
// last sequence number divides the jobs that the stop covers from those that came after it.
type outbox struct {
	changed broadcast

	mu sync.Mutex
	// sent is lifted only if none of this member's jobs can be live.
	sent *latch.Latch
	// stopping is set while the server does not have the latest stop.
	stopping *latch.Latch
	// admitted counts the submissions ever let through, and inFlight those that have not finished.
	admitted, inFlight int
	// stops counts the stops, and recorded is the last one that the server has, up to job recordedTo.
	stops, recorded int
	recordedTo      uint64
}

var errStoppedMeanwhile = &agent.Refusal{Kind: agent.NotNow, Err: errors.New("everything was stopped while the task was being sent, so it was not queued")}

func (o *outbox) init(home config.Home) {
	o.sent, o.stopping = fleetinfo.SentLatch(home), fleetinfo.StoppingLatch(home)
}

func (o *outbox) update(change func()) {
	defer o.changed.notify()
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
}

// await returns once ready, which is called under the lock, has reported true.
func (o *outbox) await(ctx context.Context, ready func() bool) error {
	for {
		changed := o.changed.wait()
		o.mu.Lock()
		done := ready()
		o.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// flush waits until the files agree with memory.
func (o *outbox) flush() {
	o.sent.Flush()
	o.stopping.Flush()
}

func (o *outbox) stopCount() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stops
}

func (o *outbox) hasSent() bool { return o.sent.IsSet() }

// admit lets a submission through, unless a stop has come since it began, when the count was stopsBefore.
func (o *outbox) admit(ctx context.Context, stopsBefore int) (finish func(), err error) {
	overtaken := false
	err = o.await(ctx, func() bool {
		overtaken = o.stops != stopsBefore
		if overtaken || o.recorded < o.stops {
			return overtaken
		}
		o.sent.Set()
		o.admitted++
		o.inFlight++
		return true
	})
	if err != nil {
		return nil, &agent.Refusal{Kind: agent.NotNow, Err: fmt.Errorf("the fleet's server has not taken the last stop yet: %w", err)}
	}
	if overtaken {
		return nil, errStoppedMeanwhile
	}
	o.flush()
	return func() { o.update(func() { o.inFlight-- }) }, nil
}

// beginStop returns the new stop's number. It touches memory only.
func (o *outbox) beginStop() (number int) {
	o.update(func() {
		o.stops++
		o.stopping.Set()
		number = o.stops
	})
	return number
}

// lastCovered returns the sequence number of the last job that a stop covers. lastInStream asks the server.
func (o *outbox) lastCovered(ctx context.Context, stop int, lastInStream func(context.Context) (uint64, error)) (uint64, error) {
	if err := o.await(ctx, func() bool { return o.inFlight == 0 || o.recorded >= stop }); err != nil {
		return 0, err
	}
	last, err := lastInStream(ctx)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.recorded >= stop {
		return o.recordedTo, nil // the stream may have later jobs by now
	}
	return last, err
}

func (o *outbox) isRecorded(stop int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.recorded >= stop
}

// noteRecorded lets submissions go on.
func (o *outbox) noteRecorded(stop int, upTo uint64) {
	o.update(func() {
		o.recorded, o.recordedTo = max(o.recorded, stop), max(o.recordedTo, upTo)
		if o.recorded >= o.stops {
			o.stopping.Lift()
		}
	})
	o.flush()
}

// forgetSent clears sent if allEnded says so, and no submission came while it was finding out.
func (o *outbox) forgetSent(allEnded func() bool) {
	o.mu.Lock()
	quiet, admitted := o.sent.IsSet() && o.inFlight == 0, o.admitted
	o.mu.Unlock()
	if quiet && allEnded() {
		o.update(func() {
			if o.admitted == admitted {
				o.sent.Lift()
			}
		})
		o.flush()
	}
}
