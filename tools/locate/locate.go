// Package locate finds a target on the screen, and does the reverse for recording:
// it turns a point into a target that a later run can find again. A target is named
// by an anchor, which is a window, an element, a label or an image. Nothing here sends input.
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

// The time between two looks for an anchor, and the most that slow looks stretch it to.
const (
	pollInterval    = 40 * time.Millisecond
	maxPollInterval = 300 * time.Millisecond
)

// locator handles one kind of anchor.
type locator interface {
	// describe names the anchor for a person.
	describe(anchor Anchor) string
	// search returns a function that looks for the anchor once.
	search(env *tools.Env, anchor Anchor, purpose Purpose) (SearchFunc, error)
}

// SearchFunc fails with NotFound if waiting may help.
type SearchFunc func(context.Context) (Match, error)

// Purpose says how exact a match must be.
type Purpose int

const (
	// ToAct needs exactly one match, which is enabled and has the whole name.
	ToAct Purpose = iota
	// ToWait accepts any of several matches, and a part of an element's name.
	ToWait
	// ToRead is ToAct, but also accepts an element that is disabled.
	ToRead
)

// Match is where an anchor was found.
type Match struct {
	Bounds image.Rectangle
	Window desktop.Window // zero for an image outside every window
	// Element is zero for a window, an image, or a label that only the pixels show.
	Element desktop.Element
	// Partial says that a label is only a part of the text that shows there.
	Partial bool
}

// NotFound is a failure that waiting may cure.
type NotFound struct {
	// Hint says what was seen instead.
	Hint string
	// Unsure says that a window could not be read, so that the anchor may be there after all.
	Unsure bool
	// Unusable says that the control is there, but is disabled or has a twin. No weaker way may stand in for it then.
	Unusable bool
}

func (n NotFound) Error() string { return n.Hint }

// Search returns a function that looks for an anchor once.
func Search(env *tools.Env, anchor Anchor, purpose Purpose) (SearchFunc, error) {
	if !anchor.IsWindow() && !env.Has(hitl.Screen) {
		return nil, errors.New("the task may not see the screen, and so cannot find an element or an image, or read a label")
	}
	return anchor.locator().search(env, anchor, purpose)
}

// Poll searches until that gives anything but NotFound, limit has passed or ctx
// has ended, and returns the last outcome. Time spent paused does not count.
func Poll(ctx context.Context, limit time.Duration, search SearchFunc) (match Match, err error) {
	if err := control.AwaitResume(ctx); err != nil {
		return Match{}, err
	}
	var took time.Duration
	_, _ = control.Poll(ctx, limit, pollInterval, func() (bool, error) {
		// Reading a large window keeps its application busy, which needs time for what is awaited.
		if took > pollInterval {
			if err := control.Wait(ctx, min(took, maxPollInterval)-pollInterval); err != nil {
				return false, err
			}
		}
		began := time.Now()
		match, err = search(ctx)
		took = time.Since(began)
		return limit == 0 || !errors.As(err, new(NotFound)), nil
	}) // at the end of ctx, the last outcome says what was missing
	return match, err
}

// Await looks for an anchor until it is there, or limit has passed.
func Await(ctx context.Context, env *tools.Env, anchor Anchor, limit time.Duration, purpose Purpose) (Match, error) {
	search, err := Search(env, anchor, purpose)
	if err != nil {
		return Match{}, err
	}
	match, err := Poll(ctx, limit, search)
	switch {
	case !errors.As(err, new(NotFound)):
		return match, err
	case ctx.Err() != nil:
		return match, fmt.Errorf("%w while waiting for %s", context.Cause(ctx), anchor.Describe())
	}
	return match, fmt.Errorf("%s %w after %s: %w", anchor.Describe(), tools.ErrGone, limit, err)
}

// Center returns the middle of a rectangle, where an action goes unless it gives an offset.
func Center(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
