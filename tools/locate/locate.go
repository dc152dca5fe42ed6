// Package locate finds a target on the screen, and does the reverse for recording:
// it turns a point into a target that a later run can find again. A target is named
// by an anchor, which is a window, an element or an image. Nothing here sends input.
package locate

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

// pollInterval is the time between two looks for an anchor.
const pollInterval = 40 * time.Millisecond

// locator handles one kind of anchor, in both directions.
type locator interface {
	// describe names the anchor for a person.
	describe(anchor Anchor) string
	// search returns a function that looks for the anchor once.
	search(env *tools.Env, anchor Anchor, purpose Purpose) (searchFunc, error)
	// record returns a target of this kind for the snapshot's point.
	record(ctx context.Context, screen snapshot) (Target, reliability)
}

// searchFunc fails with NotFound if waiting may help.
type searchFunc func(context.Context) (Match, error)

// Purpose says how exact a match must be.
type Purpose int

const (
	// ToAct needs exactly one match, which is enabled and has the whole name.
	ToAct Purpose = iota
	// ToWait accepts any of several matches, and a part of an element's name.
	ToWait
)

// Match is where an anchor was found.
type Match struct {
	Bounds image.Rectangle
	Window desktop.Window // zero for an image outside every window
}

// NotFound is a failure that waiting may cure. Its text says what was seen instead.
type NotFound struct{ hint string }

func (n NotFound) Error() string { return n.hint }

// Await looks for an anchor until it is there, or limit has passed. Time spent paused does not count.
func Await(ctx context.Context, env *tools.Env, anchor Anchor, limit time.Duration, purpose Purpose) (Match, error) {
	if !anchor.IsWindow() && !env.Has(hitl.Screen) {
		return Match{}, errors.New("the task may not see the screen, and so cannot find an element or an image")
	}
	search, err := anchor.locator().search(env, anchor, purpose)
	if err != nil {
		return Match{}, err
	}
	deadline, clock := control.StartClock(ctx, "anchor", max(limit, 1))
	defer clock.Stop()
	for {
		if err := control.AwaitResume(ctx); err != nil {
			return Match{}, err
		}
		lastTry := deadline.Err() != nil
		match, err := search(ctx)
		notFound, mayAppear := errors.AsType[NotFound](err)
		if !mayAppear {
			return match, err
		}
		if lastTry && ctx.Err() == nil {
			return match, fmt.Errorf("%s %w after %s: %s", anchor.Describe(), tools.ErrGone, limit, notFound.hint)
		}
		if err := control.Sleep(ctx, pollInterval); err != nil {
			return match, fmt.Errorf("%w while waiting for %s", err, anchor.Describe())
		}
	}
}

// Center returns the middle of a rectangle, where an action goes unless it gives an offset.
func Center(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
