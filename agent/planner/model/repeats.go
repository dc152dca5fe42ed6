package model

import (
	"context"
	"image"
	"slices"
	"time"

	"reins/control"
	"reins/tools/picture"
)

const (
	// repeatWindow is how many turns back a repeat is looked for.
	repeatWindow = 8
	// smallChange is the largest share of the screen that is suspected of being only a clock.
	smallChange = 0.02
	// A watch lasts long enough for two ticks of a clock.
	watchSamples  = 13
	watchInterval = 200 * time.Millisecond
)

// repeats notices a model that does what it did before, to the same screen as before.
type repeats struct {
	snapshot func(ctx context.Context, earlier picture.Snapshot) (picture.Snapshot, error)
	recent   []pastTurn
	// ticking is what was seen to change by itself. It is forgotten when the model does something new.
	ticking []image.Rectangle
	// untilWatch counts the turns before the screen may be watched again, which takes time.
	untilWatch int
}

// pastTurn is what a model did, and what came of it.
type pastTurn struct {
	calls   []decodedCall
	results string
	screen  picture.Snapshot
	// screenHash leaves out what is ticking.
	screenHash uint64
}

func (t pastTurn) sameCalls(other pastTurn) bool {
	return slices.EqualFunc(t.calls, other.calls, decodedCall.like)
}

func (t pastTurn) sameOutcome(other pastTurn) bool {
	return t.screenHash == other.screenHash && t.results == other.results
}

// add takes in a turn, and returns how many repeats there have been since something last changed.
func (r *repeats) add(ctx context.Context, calls []decodedCall, results string) (int, error) {
	var last pastTurn
	if len(r.recent) > 0 {
		last = r.recent[len(r.recent)-1]
	}
	screen, err := r.snapshot(ctx, last.screen)
	if err != nil {
		return 0, err
	}
	turn := pastTurn{calls: calls, results: results, screen: screen, screenHash: screen.Hash(r.ticking)}
	earlier := slices.Clone(r.before(len(r.recent)))
	// Enough is kept to count up to askAfter afresh, should a watch show that those turns changed nothing.
	r.recent = append(slices.Delete(r.recent, 0, max(0, len(r.recent)-repeatWindow-askAfter+1)), turn)
	r.untilWatch--
	switch {
	case !slices.ContainsFunc(earlier, turn.sameCalls):
		r.untilWatch = 0
		r.ignore(nil)
	case r.untilWatch <= 0 && mayBeClock(turn, earlier):
		r.untilWatch = repeatWindow
		ticking, err := r.watch(ctx, screen)
		if err != nil {
			return 0, err
		}
		r.ignore(ticking)
	}
	return r.count(), nil
}

func (r *repeats) ignore(ticking []image.Rectangle) {
	if slices.Equal(ticking, r.ticking) {
		return
	}
	r.ticking = ticking
	for i := range r.recent {
		r.recent[i].screenHash = r.recent[i].screen.Hash(ticking)
	}
}

// reset forgets all turns.
func (r *repeats) reset() { *r = repeats{snapshot: r.snapshot} }

// before returns the turns in which a repeat is looked for.
func (r *repeats) before(turn int) []pastTurn { return r.recent[max(0, turn-repeatWindow):turn] }

// mayBeClock reports whether a turn is the third of its kind, and would be a repeat but for a small change.
// Only a watch can tell a clock from a counter that the clicks advance.
func mayBeClock(turn pastTurn, earlier []pastTurn) bool {
	alike := slices.DeleteFunc(slices.Clone(earlier), func(other pastTurn) bool { return !turn.sameCalls(other) || turn.results != other.results })
	return len(alike) >= 2 && !slices.ContainsFunc(alike, turn.sameOutcome) && turn.screen.ChangedShare(alike[len(alike)-1].screen) < smallChange
}

// watch returns what changes on the screen while nothing is done to it.
func (r *repeats) watch(ctx context.Context, first picture.Snapshot) ([]image.Rectangle, error) {
	control.ExtendClocks(ctx, watchSamples*watchInterval)
	series, still := []picture.Snapshot{first}, true
	for len(series) <= watchSamples {
		if err := control.Sleep(ctx, watchInterval); err != nil {
			return nil, err
		}
		next, err := r.snapshot(ctx, series[len(series)-1])
		if err != nil {
			return nil, err
		}
		series, still = append(series, next), still && next.ChangedShare(first) == 0
		if still && len(series) > watchSamples/2 {
			return nil, nil // not one tick in over a second
		}
	}
	return picture.Ticking(series), nil
}

func (r *repeats) count() (count int) {
	for i, turn := range r.recent {
		repeated := func(other pastTurn) bool { return turn.sameCalls(other) && turn.sameOutcome(other) }
		switch {
		case slices.ContainsFunc(r.before(i), repeated):
			count++
		case !slices.ContainsFunc(r.before(i), turn.sameOutcome):
			count = 0
		}
	}
	return count
}
