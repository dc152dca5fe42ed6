// Package planner is the contract between the loop and a source of decisions,
// be it a model or a script.
package planner

import (
	"context"
	"encoding/json"
	"time"

	"reins/store"
	"reins/tools/picture"
)

// Planner decides what happens next, and owns its history.
type Planner interface {
	// Next takes in what has happened since its last call, and returns the
	// next calls, to be run in order. None means that the task is done.
	Next(ctx context.Context, news News, stream Stream) ([]Call, error)
}

// News is what a planner has not heard yet.
type News struct {
	// Results answer the last calls, in order. They end at the first failure
	// or at a stop, so there may be fewer of them.
	Results []Result
	// Screen, if not nil, is a screenshot that the planner did not ask for.
	Screen *picture.Picture
	// Message is from the person; it may be empty.
	Message string
}

// Call asks for one tool.
type Call struct {
	Tool string
	Args json.RawMessage
	// Position is the call's place in a script, from 1.
	Position int
	// Fault is why a vendor's action could not be turned into a call.
	Fault error
}

// Result is how a call went.
type Result struct {
	Text    string
	Picture *picture.Picture
	Err     error
}

// Stream is told of a model's answer as it arrives.
type Stream interface {
	// Alive says that bytes have come, which holds off the chunk clock.
	Alive()
	Text(piece string)
	// Usage replaces the answer's count so far.
	Usage(store.Usage)
}

// Transient is a failure after which the same request may be sent again.
type Transient struct {
	Err error
	// After is how long the service asked to be left alone, or 0.
	After time.Duration
}

func (t *Transient) Error() string { return t.Err.Error() }

func (t *Transient) Unwrap() error { return t.Err }
