package condition

import (
	"context"
	"errors"
	"fmt"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/locate"
)

const (
	// focusGrace lets a window that has just opened get the focus.
	focusGrace = 300 * time.Millisecond
	focusPoll  = 20 * time.Millisecond
	// doubtLimit is how long a question waits for a window that cannot be read yet, or a file that is being written.
	doubtLimit = 10 * time.Second
)

// WaitFor is Await for a step. It lets the last action take effect first, and afterwards tells the seat what the run has waited for.
func (c Condition) WaitFor(ctx context.Context, env *tools.Env, limit time.Duration) (match locate.Match, err error) {
	switch {
	case c.isComparison() || env.Seat == nil:
		return c.Await(ctx, env, limit)
	case !c.WatchesScreen():
		defer env.Seat.Waited()
		return c.Await(ctx, env, limit)
	case c.Gone:
		// What the last action brings up, such as "Loading", may not have come yet.
		_, err = env.Seat.Settle(ctx)
	default:
		// A dialog that the last action is closing must not be taken for the one that is awaited.
		err = env.Seat.AwaitHandled(ctx)
	}
	if err == nil {
		match, err = c.Await(ctx, env, limit)
	}
	if err != nil {
		return match, err
	}
	if c.Gone || !c.Anchor().IsWindow() {
		env.Seat.Waited()
		return match, nil
	}
	for seenAt := time.Now(); err == nil && time.Since(seenAt) < focusGrace; err = control.Sleep(ctx, focusPoll) {
		if focus, _ := env.Seat.Desktop().Focused(); focus == match.Window.ID {
			break
		}
	}
	env.Seat.Expect(match.Window.ID)
	return match, err
}

// Require fails unless the condition holds within limit. It counts from when the application has
// finished with the last action, so that what showed before that action is not taken for its result.
func (c Condition) Require(ctx context.Context, env *tools.Env, limit time.Duration) (locate.Match, error) {
	control.ExtendClocks(ctx, limit)
	if env.Seat != nil && !c.isComparison() {
		if _, err := env.Seat.Settle(ctx); err != nil {
			return locate.Match{}, err
		}
	}
	return c.WaitFor(ctx, env, limit)
}

// Holds is Require as a question. What cannot be told is an error, and never a no.
func (c Condition) Holds(ctx context.Context, env *tools.Env, limit time.Duration) (bool, error) {
	_, err := c.Require(ctx, env, limit)
	for began := time.Now(); ; _, err = c.Require(ctx, env, focusGrace) {
		unmet, isUnmet := errors.AsType[Unmet](err)
		switch {
		case !isUnmet:
			return err == nil, err
		case !unmet.Unsure:
			return false, nil
		case time.Since(began) > doubtLimit:
			return false, fmt.Errorf("it cannot be told whether %s: %s", c.Statement(), unmet.Hint)
		}
	}
}

// Ask is Holds for a step that names no limit. Something on the screen gets grace to appear, also when
// the question is whether it is gone: either way, a window that is about to open must count as open.
func (c Condition) Ask(ctx context.Context, env *tools.Env, grace time.Duration) (bool, error) {
	if !c.WatchesScreen() {
		return c.Holds(ctx, env, 0)
	}
	wantsGone := c.Gone
	c.Gone = false
	there, err := c.Holds(ctx, env, grace)
	return err == nil && there != wantsGone, err
}
