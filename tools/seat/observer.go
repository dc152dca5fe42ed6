package seat

import (
	"context"
	"image"
	"sync"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/picture"
)

const (
	// quietFor is how long the screen must stand still after an action.
	quietFor = 100 * time.Millisecond
	// quietLimit, counted from the action, ends the wait for a screen that never stands still.
	quietLimit = time.Second
	quietPoll  = 10 * time.Millisecond
	// answerWait is how long an application gets to show any effect of a press.
	answerWait = 400 * time.Millisecond
	// launchWait is how long a new program gets to show anything.
	launchWait = 3 * time.Second
)

// Stillness is how a wait for the screen to settle ended.
type Stillness int

const (
	// Still means that the screen has stopped changing, or that no change was expected.
	Still Stillness = iota
	// Unchanged means that the last action should have changed the screen, and did not.
	Unchanged
	// Moving means that the screen was still changing at the time limit.
	Moving
	// Busy means that the application was still at work, or waiting for a server, at the time limit.
	Busy
)

// observer waits for the screen to settle after an action, and captures it. It sends no input.
type observer struct {
	screen desktop.Screen
	// awaitReleases returns once an interrupted action's ring is off the screen.
	awaitReleases func(context.Context) error

	encoder picture.Encoder
	mirror  mirror

	mu          sync.Mutex
	lastAction  lastAction
	lastPicture lastPicture
}

// lastAction is the last thing that the run did to the screen.
type lastAction struct {
	at time.Time
	// patience is how long to wait for a first change; 0 once one has come, or if none is expected.
	patience time.Duration
	// changedAt is when the screen was last seen to change, or the time of the action if it has not.
	changedAt time.Time
	// deadline ends the wait for the screen to settle.
	deadline time.Time
}

// lastPicture lets Fingerprint reuse the hash of a capture that has just been made.
type lastPicture struct {
	hash    uint64
	at      time.Time
	picture *picture.Picture
}

// noteAction starts the wait for an action's effects. patience is 0 if it need not change the screen.
func (o *observer) noteAction(patience time.Duration) {
	now := time.Now()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lastAction = lastAction{at: now, changedAt: now, patience: patience, deadline: now.Add(max(quietLimit, patience+quietFor))}
}

func (o *observer) latest() (lastAction, lastPicture) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.lastAction, o.lastPicture
}

// saveProgress keeps what a wait has learned for the next one, unless there has been a newer action.
func (o *observer) saveProgress(action lastAction) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lastAction.at.Equal(action.at) {
		o.lastAction = action
	}
}

// sample captures the screen, and reports whether it has changed since the last sample.
func (o *observer) sample() (changed bool, err error) {
	err = o.screen.Capture(o.screen.Bounds(), func(frame desktop.Frame) { changed = !isCaret(o.mirror.update(frame)) })
	return changed, err
}

// Quiet waits for the screen to stand still after what the run last did.
func (o *observer) Quiet(ctx context.Context) error {
	_, err := o.awaitStill(ctx, false)
	return err
}

// AwaitHandled waits until the application has dealt with the last action, so that the next one
// finds the windows and the focus that it led to. It does not wait for the screen to be drawn.
func (o *observer) AwaitHandled(ctx context.Context) error { return context.Cause(ctx) }

// Settle is Quiet, but first gives a slow application time to change the screen at all.
func (o *observer) Settle(ctx context.Context) (Stillness, error) { return o.awaitStill(ctx, true) }

func (o *observer) awaitStill(ctx context.Context, awaitFirstChange bool) (Stillness, error) {
	last, _ := o.latest()
	if last.patience == 0 && time.Now().After(last.deadline) {
		return Still, nil
	}
	defer func() { o.saveProgress(last) }()
	for firstSample := true; ; firstSample = false {
		changed, err := o.sample()
		if err != nil {
			return Still, err
		}
		now := time.Now()
		if changed {
			last.patience, last.changedAt = 0, now
		}
		expectsChange := awaitFirstChange && last.patience > 0
		untilQuiet := last.changedAt.Add(quietFor).Sub(now)
		pause := quietPoll
		switch {
		case expectsChange && now.Sub(last.at) >= last.patience:
			last.patience = 0
			return Unchanged, nil
		case untilQuiet <= 0 && !expectsChange:
			return Still, nil
		case now.After(last.deadline) && firstSample:
			return Still, nil // the change may be long over, so one sample does not show movement
		case now.After(last.deadline):
			return Moving, nil
		case untilQuiet > 0:
			pause = min(quietPoll, untilQuiet)
		}
		if err := control.Sleep(ctx, pause); err != nil {
			return Still, err
		}
	}
}

// Picture returns an area of the screen at the given size. For an unchanged
// screen it returns the same pointer as before.
func (o *observer) Picture(ctx context.Context, area image.Rectangle, size image.Point) (*picture.Picture, error) {
	if err := o.awaitReleases(ctx); err != nil {
		return nil, err
	}
	var taken lastPicture
	err := o.screen.Capture(area, func(frame desktop.Frame) { taken.picture, taken.hash = o.encoder.Encode(frame, size) })
	if err != nil {
		return nil, err
	}
	taken.at = time.Now()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lastPicture = taken
	return taken.picture, nil
}

// Fingerprint is a hash of the settled screen. It is that of the last picture,
// if that is recent, shows the whole screen, and the run has done nothing since.
func (o *observer) Fingerprint(ctx context.Context) (hash uint64, err error) {
	action, last := o.latest()
	if last.picture != nil && last.picture.Area == o.screen.Bounds() && last.at.After(action.at) && time.Since(last.at) < quietFor {
		return last.hash, nil
	}
	if err := o.Quiet(ctx); err != nil {
		return 0, err
	}
	err = o.screen.Capture(o.screen.Bounds(), func(frame desktop.Frame) { hash = picture.Fingerprint(frame) })
	return hash, err
}
