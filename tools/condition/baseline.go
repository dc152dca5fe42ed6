package condition

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
)

// watchLimit is how long an old message is watched for going away, if no check ends that sooner.
const watchLimit = 2 * time.Minute

var errOld = locate.NotFound{Hint: "it was there before the step"}

// baseline is where a condition held just before an action.
type baseline struct {
	showings []*oldShowing
	// err says why that is not known.
	err  error
	stop context.CancelFunc
}

type oldShowing struct {
	locate.Showing
	// changed says that it has been seen to go, or to be put there again.
	changed atomic.Bool
}

// baselines has a run's latest for each anchor.
type baselines struct {
	mu       sync.Mutex
	byAnchor map[locate.Anchor]*baseline
}

var runBaselines tools.PerRun[baselines]

func (b *baselines) get(anchor locate.Anchor) *baseline {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.byAnchor[anchor]
}

// CheckNew finds what keeps a condition from being one for RequireNew.
func (c Condition) CheckNew() error {
	if c.Window == "" || c != (Condition{Text: c.Text, Window: c.Window}) {
		return errors.New("new goes with a window, or with a text and its window, and not with gone")
	}
	return nil
}

// NoteBaseline looks whether the condition holds ahead of an action. If so it goes on looking,
// as a message may be away for only a moment, which is over when the action's step has ended.
func (c Condition) NoteBaseline(ctx context.Context, env *tools.Env) {
	showings, err := c.showings(ctx, env)
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	b := &baseline{err: err, stop: stop}
	for _, showing := range showings {
		old := &oldShowing{Showing: showing}
		b.showings = append(b.showings, old)
		go func() {
			_, _ = locate.Poll(watching, watchLimit, func(ctx context.Context) (locate.Match, error) { return locate.Match{}, old.look(ctx, env) })
		}()
	}
	if len(showings) > 0 {
		env.Resources.OnClose(stop)
	}
	all := runBaselines.Of(env.Resources)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byAnchor == nil {
		all.byAnchor = map[locate.Anchor]*baseline{}
	}
	if earlier := all.byAnchor[c.Anchor()]; earlier != nil {
		earlier.stop()
	}
	all.byAnchor[c.Anchor()] = b
}

func (c Condition) showings(ctx context.Context, env *tools.Env) (showings []locate.Showing, err error) {
	if env.Seat == nil || !env.Has(hitl.Screen) {
		return nil, errors.New("the task could not see the screen")
	}
	control.ExtendClocks(ctx, doubtLimit)
	_, _ = control.Poll(ctx, doubtLimit, time.Second, func() (bool, error) {
		showings, err = locate.Showings(ctx, env, c.Anchor())
		return err == nil, nil
	}) // err has the last failure
	return showings, err
}

// look fails with errOld until a change has been seen.
func (o *oldShowing) look(ctx context.Context, env *tools.Env) error {
	if !o.changed.Load() {
		if now, err := o.Again(ctx, env); err != nil || !o.Differs(now) {
			return errOld
		}
		o.changed.Store(true)
	}
	return nil
}

// RequireNew is Require for what the last action must have brought about. It needs NoteBaseline to have come before that action.
func (c Condition) RequireNew(ctx context.Context, env *tools.Env, limit time.Duration) (locate.Match, error) {
	const doubt = "it cannot be told whether the step before worked"
	b := runBaselines.Of(env.Resources).get(c.Anchor())
	if b == nil {
		return locate.Match{}, fmt.Errorf("%s, as an earlier run took it: if %s is its answer, skip this check", doubt, c.Describe())
	}
	defer b.stop()
	if b.err != nil {
		return locate.Match{}, fmt.Errorf("%s, as the screen was not read before it: %w", doubt, b.err)
	}
	c.since = b
	match, err := c.Require(ctx, env, limit)
	if unmet, _ := errors.AsType[Unmet](err); unmet.NotFound == errOld {
		return match, fmt.Errorf("%s: %s was there before it, and has neither gone nor changed within %s. "+
			"If the application always leaves it so, check the step by something else, and take out new: true", doubt, c.Describe(), limit)
	}
	return match, err
}

// onlyNew finds what search does, unless that was there before the action and has not changed.
func (b *baseline) onlyNew(env *tools.Env, search locate.SearchFunc) locate.SearchFunc {
	return func(ctx context.Context) (locate.Match, error) {
		b.stop()
		// Changes are looked for first, as an old message may go just after it was found.
		unchanged := map[desktop.WindowID]bool{}
		for _, old := range b.showings {
			unchanged[old.Window()] = old.look(ctx, env) != nil
		}
		match, err := search(ctx)
		if err == nil && unchanged[match.Window.ID] {
			return locate.Match{}, errOld
		}
		return match, err
	}
}
