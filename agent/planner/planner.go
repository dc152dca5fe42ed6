// Package planner is the contract between the loop and a source of decisions,
// be it a model or a script.
package planner

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"reins/store"
	"reins/tools"
	"reins/tools/picture"
)

// Planner decides what happens next, and owns its history.
type Planner interface {
	// Prepare is called in each run's setup, before Next.
	Prepare(ctx context.Context) (Traits, error)
	// Next takes in what has happened since its last call, and returns the
	// next calls, to be run in order. None means that the task is done.
	Next(ctx context.Context, news News, stream Stream) ([]Call, error)
}

// Continuer is a planner whose history outlives a run.
type Continuer interface {
	// ContinueFrom takes over the history of the last run's planner, and none of its settings.
	ContinueFrom(earlier Planner)
}

// Traits are what the loop must know of a planner.
type Traits struct {
	Grid tools.Grid
	// Observe names a tool whose result the planner wants before each turn,
	// without asking; it may be empty.
	Observe string
	// Local planners are slow, and get longer clocks.
	Local bool
}

// ErrGoOn is no failure: the planner has done some housekeeping, and wants to be asked again.
var ErrGoOn = errors.New("the planner has more to say")

// News is what a planner has not heard yet.
type News struct {
	// Results answer the last calls, in order. They end at the first failure,
	// at a stop or at a message, so there may be fewer of them.
	Results []Result
	// Observed is a look at the desktop that the planner did not ask for, or nil.
	Observed *Result
	// Notice is from reins, and Message from the person; either may be empty.
	Notice, Message string
}

// Call asks for one tool.
type Call struct {
	Tool string
	Args json.RawMessage
	// Position is the call's place in a script, from 1.
	Position int
	// Row is the row of the script's table, from 1, and EndsRow marks that row's last call.
	Row     int
	EndsRow bool
	// Settle has the call wait until the screen has settled.
	Settle bool
	// Fault is why a vendor's action could not be turned into a call.
	Fault error
	// Safety is a vendor's own reason to ask the person first. No grant covers it.
	Safety string
}

// Result is how a call went.
type Result struct {
	Text    string
	Picture *picture.Picture
	Err     error
	// Confirmed says that the person accepted the call's Safety.
	Confirmed bool
}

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
