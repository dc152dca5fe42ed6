package control

import (
	"context"
	"sync"
)

// Barrier keeps a run from beginning anything new: it waits wherever a pause would make it wait. Unlike
// a pause, it interrupts nothing that is under way, and it is not the person's to see or to end.
type Barrier struct {
	reached, lifted chan struct{}
	reach, lift     sync.Once
}

// SetBarrier returns the run's new barrier. The one before must have been lifted.
func (r *Run) SetBarrier() *Barrier {
	b := &Barrier{reached: make(chan struct{}), lifted: make(chan struct{})}
	r.barrier.Store(b)
	return b
}

// Reached is closed once the run waits at the barrier.
func (b *Barrier) Reached() <-chan struct{} { return b.reached }

// Lift lets the run go on.
func (b *Barrier) Lift() { b.lift.Do(func() { close(b.lifted) }) }

// stands is false for a nil Barrier.
func (b *Barrier) stands() bool {
	if b == nil {
		return false
	}
	select {
	case <-b.lifted:
		return false
	default:
		return true
	}
}

// await waits for the lifting or the end of ctx, with the run's clocks standing still.
func (b *Barrier) await(ctx context.Context) {
	defer Waiting(ctx)()
	b.reach.Do(func() { close(b.reached) })
	select {
	case <-b.lifted:
	case <-ctx.Done():
	}
}
