package control

import (
	"context"
	"sync"
	"time"
)

// WithTimeout is context.WithTimeoutCause for a limit that stands still while
// the run of ctx is paused. Unlike a Clock it goes on while the run waits for
// a person, and ResetClocks and ExtendClocks leave it alone.
func WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	c := &Clock{run: runOf(ctx), countsWaiting: true}
	return c.start(ctx, limit, cause), c.Stop
}

// Wait is Sleep, but time for which the run of ctx is paused does not count.
func Wait(ctx context.Context, d time.Duration) error {
	timed, cancel := WithTimeout(ctx, d, nil)
	defer cancel()
	<-timed.Done()
	return context.Cause(ctx)
}

// WithRunOf returns ctx as a context of other's run, for a library whose contexts have a root of their own.
func WithRunOf(ctx, other context.Context) context.Context {
	return context.WithValue(ctx, runKey{}, runOf(other))
}

// Suspender is work that goes on outside reins, and that a pause must hold.
type Suspender interface {
	Suspend()
	Resume()
}

// suspenders is the work outside reins that a pause of the run must suspend.
type suspenders struct {
	mu  sync.Mutex         // held while one is started, suspended or resumed
	all map[Suspender]bool // true for one that is suspended
}

// StartSuspendable calls start once the run of ctx is not paused. From then on,
// until Forget is called, each pause of the run suspends work.
func StartSuspendable(ctx context.Context, work Suspender, start func() error) error {
	run := runOf(ctx)
	for {
		if err := AwaitResume(ctx); err != nil {
			return err
		}
		if started, err := run.startUnlessPaused(work, start); started {
			return err
		}
	}
}

func (r *Run) startUnlessPaused(work Suspender, start func() error) (started bool, err error) {
	r.suspenders.mu.Lock()
	defer r.suspenders.mu.Unlock()
	if r.State() != Running {
		return false, nil
	}
	if err := start(); err != nil {
		return true, err
	}
	if r.suspenders.all == nil {
		r.suspenders.all = map[Suspender]bool{}
	}
	r.suspenders.all[work] = false
	return true, nil
}

// Forget tells the run of ctx that work has ended.
func Forget(ctx context.Context, work Suspender) {
	suspenders := &runOf(ctx).suspenders
	suspenders.mu.Lock()
	defer suspenders.mu.Unlock()
	delete(suspenders.all, work)
}

// syncSuspenders makes the work agree with the run's state as it is now, so
// that a pause and a resume which overtake each other still end up right.
func (r *Run) syncSuspenders() {
	r.suspenders.mu.Lock()
	defer r.suspenders.mu.Unlock()
	state := r.State()
	for work, suspended := range r.suspenders.all {
		switch {
		case state == Paused && !suspended:
			work.Suspend()
			r.suspenders.all[work] = true
		case state == Running && suspended:
			work.Resume()
			r.suspenders.all[work] = false
		}
	}
}
