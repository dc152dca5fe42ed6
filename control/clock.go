package control

import (
	"context"
	"math"
	"sync"
	"time"
)

// Clock cancels a context once a span of working time has passed. It stands
// still while its run is paused or waits for a person.
type Clock struct {
	run    *Run
	parent *Clock
	cancel context.CancelCauseFunc
	// countsWaiting keeps it running while the run waits for a person.
	countsWaiting bool

	// Guarded by run.mu.
	limit   time.Duration
	left    time.Duration // as of since, while it is ticking
	since   time.Time
	ticking bool
	timer   *time.Timer
}

type clockKey struct{}

// StartClock returns a child of ctx that ends with a Timeout cause after limit.
// The caller must call Stop.
func StartClock(ctx context.Context, name string, limit time.Duration) (context.Context, *Clock) {
	c := &Clock{run: runOf(ctx)}
	c.parent, _ = ctx.Value(clockKey{}).(*Clock)
	return c.start(context.WithValue(ctx, clockKey{}, c), limit, expired(name, limit)), c
}

func (c *Clock) start(ctx context.Context, limit time.Duration, cause error) context.Context {
	ctx, c.cancel = context.WithCancelCause(ctx)
	c.run.mu.Lock()
	defer c.run.mu.Unlock()
	c.limit, c.left = limit, limit
	c.timer = time.AfterFunc(math.MaxInt64, func() { c.cancel(cause) })
	c.run.clocks[c] = struct{}{}
	c.sync()
	return ctx
}

// Stop discards the clock and cancels its context.
func (c *Clock) Stop() {
	c.run.mu.Lock()
	c.timer.Stop()
	delete(c.run.clocks, c)
	c.run.mu.Unlock()
	c.cancel(nil)
}

// Reset gives the clock its whole limit again.
func (c *Clock) Reset() {
	c.adjust(func(left time.Duration) time.Duration { return max(left, c.limit) })
}

// Extend adds d to the time that is left.
func (c *Clock) Extend(d time.Duration) {
	c.adjust(func(left time.Duration) time.Duration { return left + d })
}

func (c *Clock) adjust(change func(left time.Duration) time.Duration) {
	c.run.mu.Lock()
	defer c.run.mu.Unlock()
	if _, live := c.run.clocks[c]; !live {
		return
	}
	c.halt()
	c.left = change(c.left)
	c.sync()
}

// sync starts or halts the clock to match its run's state.
func (c *Clock) sync() {
	switch {
	case c.run.state == Paused || c.run.waits > 0 && !c.countsWaiting:
		c.halt()
	case !c.ticking:
		c.ticking, c.since = true, time.Now()
		c.timer.Reset(c.left)
	}
}

func (c *Clock) halt() {
	if c.ticking {
		c.timer.Stop()
		c.ticking = false
		c.left -= time.Since(c.since)
	}
}

// ResetClocks resets every clock that covers ctx.
func ResetClocks(ctx context.Context) {
	for c, _ := ctx.Value(clockKey{}).(*Clock); c != nil; c = c.parent {
		c.Reset()
	}
}

// ExtendClocks adds d to every clock that covers ctx.
func ExtendClocks(ctx context.Context, d time.Duration) {
	for c, _ := ctx.Value(clockKey{}).(*Clock); c != nil; c = c.parent {
		c.Extend(d)
	}
}

// Waiting pauses the run's clocks until done is called.
func Waiting(ctx context.Context) (done func()) {
	r := runOf(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waits++
	r.syncClocks()
	return sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.waits--
		r.syncClocks()
	})
}

// syncClocks must be called with mu held.
func (r *Run) syncClocks() {
	for c := range r.clocks {
		c.sync()
	}
}
