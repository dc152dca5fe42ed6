package planner

import (
	"context"
	"errors"
	"time"

	"reins/store"
)

// Model is a conversation with one vendor's model. The package model makes a Planner of it.
type Model interface {
	Prepare(ctx context.Context) (Traits, error)
	// Next sends the news, and returns the calls of the reply. None means that the task is done.
	Next(ctx context.Context, news News, stream Stream) ([]Call, error)
}

// Continuer is a model whose history outlives a run.
type Continuer interface {
	// ContinueFrom takes over the history of the last run's model, and none of its settings.
	ContinueFrom(earlier Model)
}

// Briefed is a model that can be told where it works.
type Briefed interface {
	// Brief is called before each Next, with the system, the desktop, the date and the folder in words.
	Brief(situation string)
}

// NotDone begins the last message of a model that has not done its task.
const NotDone = "NOT DONE:"

// ErrGoOn is no failure: the model has done some housekeeping, and wants to be asked again.
var ErrGoOn = errors.New("the planner has more to say")

// ErrNotSetUp refuses a model for which reins lacks a key or an address.
var ErrNotSetUp = errors.New("this model is not set up")

// Stream is told of a model's answer as it arrives.
type Stream interface {
	// Alive says that bytes have come, which holds off the chunk clock.
	Alive()
	Text(piece string)
	// Usage replaces the answer's count so far.
	Usage(store.Usage)
	// Note tells the person why this turn takes long.
	Note(text string)
	// Compacting says that this turn sums up the history, which gets time of its own.
	Compacting()
}

// Transient is a failure after which the same request may be sent again.
type Transient struct {
	Err error
	// After is how long the service asked to be left alone, or 0.
	After time.Duration
}

func (t *Transient) Error() string { return t.Err.Error() }

func (t *Transient) Unwrap() error { return t.Err }
