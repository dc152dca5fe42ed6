package control

import (
	"context"
	"sync"
	"time"
)

// Clock cancels a context once a span of working time has passed. It stands
// still while its run is paused or waits for a person.
type Clock struct {
	run    *Run
	parent *Clock
	cancel context.CancelCauseFunc

	// Guarded by run.mu.
	limit time.Duration
	left  time.Duration
	since time.Time
	timer *time.Timer
}

type clockKey struct{}

// StartClock returns a child of ctx that ends with a Timeout cause after limit.
// The caller must call Stop.
func StartClock(ctx context.Context, name string, limit time.Duration) (context.Context, *Clock) {
	c := &Clock{run: runOf(ctx), limit: limit, left: limit}
	c.parent, _ = ctx.Value(clockKey{}).(*Clock)
	ctx, c.cancel = context.WithCancelCause(context.WithValue(ctx, clockKey{}, c))

	c.run.mu.Lock()
	defer c.run.mu.Unlock()
	c.since = time.Now()
	c.timer = time.AfterFunc(limit, func() { c.cancel(expired(name, limit)) })
	if c.run.waits > 0 {
		c.timer.Stop()
	}
	c.run.clocks[c] = struct{}{}
	return ctx, c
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
	if c.run.waits > 0 {
		c.left = change(c.left)
		return
	}
	c.left = change(c.left - time.Since(c.since))
	c.tick()
}

func (c *Clock) tick() {
	c.since = time.Now()
	c.timer.Reset(c.left)
}

// Progress resets every clock that covers ctx.
func Progress(ctx context.Context) {
	for c, _ := ctx.Value(clockKey{}).(*Clock); c != nil; c = c.parent {
		c.Reset()
	}
}

// Allow adds d to every clock that covers ctx.
func Allow(ctx context.Context, d time.Duration) {
	for c, _ := ctx.Value(clockKey{}).(*Clock); c != nil; c = c.parent {
		c.Extend(d)
	}
}

// Waiting stands the run's clocks still until done is called.
func Waiting(ctx context.Context) (done func()) {
	r := runOf(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.suspendClocks()
	return sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.resumeClocks()
	})
}

func (r *Run) suspendClocks() {
	if r.waits++; r.waits > 1 {
		return
	}
	for c := range r.clocks {
		c.timer.Stop()
		c.left -= time.Since(c.since)
	}
}

func (r *Run) resumeClocks() {
	if r.waits--; r.waits > 0 {
		return
	}
	for c := range r.clocks {
		c.tick()
	}
}
