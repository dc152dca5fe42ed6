package seat

import (
	"context"
	"image"
	"sync/atomic"
	"time"

	"reins/tools/desktop"
	"reins/tools/picture"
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

// observer waits for the effects of an action, and captures the screen. It sends no input.
type observer struct {
	screen desktop.Desktop
	// awaitReleases returns once an interrupted action's ring is off the screen.
	awaitReleases func(context.Context) error
	encoder       picture.Encoder

	// turn guards motion, work and each settling. It is a channel, so that a stop ends the wait for it.
	turn   chan struct{}
	motion motion
	work   workload

	lastAction atomic.Pointer[settling] // nil before the first
}

func newObserver(seat *Seat) *observer {
	return &observer{
		screen: seat.desk, awaitReleases: seat.gate.Settle, turn: make(chan struct{}, 1),
		motion: motion{screen: seat.desk}, work: newWorkload(seat.desk, seat.activity),
	}
}

func (o *observer) inTurn(ctx context.Context, do func() error) error {
	select {
	case o.turn <- struct{}{}:
		defer func() { <-o.turn }()
		return do()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// newSettling must come before its action is sent.
func (o *observer) newSettling(kind actionKind) *settling {
	return &settling{
		application: application{desk: o.screen, motion: &o.motion, work: &o.work},
		server:      serverWait{since: time.Now()}, kind: kind, reached: map[goal]time.Time{},
	}
}

// noteAction says that an action has ended, and that later waits are for its effects.
func (o *observer) noteAction(action *settling) {
	action.at = time.Now()
	o.lastAction.Store(action)
}

// Quiet waits for the screen to stand still after what the run last did.
func (o *observer) Quiet(ctx context.Context) error {
	_, err := o.await(ctx, still)
	return err
}

// AwaitHandled waits until the application has dealt with the last action, so that the next one
// finds the windows and the focus that it led to. It does not wait for the screen to be drawn.
func (s *Session) AwaitHandled(ctx context.Context) error {
	stillness, err := s.await(ctx, handled)
	if stillness == Busy && s.options.Notice != nil {
		s.options.Notice("the application is still busy with the last step, and the next one goes ahead")
	}
	return err
}

// Settle waits until the application has dealt with the last action and has drawn the result.
// It does so once for each action: a later call returns at once, with Still unless the application is still busy.
func (o *observer) Settle(ctx context.Context) (Stillness, error) { return o.await(ctx, settled) }

func (o *observer) await(ctx context.Context, goal goal) (stillness Stillness, err error) {
	action := o.lastAction.Load()
	if action == nil {
		return Still, nil
	}
	err = o.inTurn(ctx, func() (err error) {
		stillness, err = action.await(ctx, goal)
		return err
	})
	return stillness, err
}

// Picture returns an area of the screen at the given size. For an unchanged
// screen it returns the same pointer as before.
func (o *observer) Picture(ctx context.Context, area image.Rectangle, size image.Point) (taken *picture.Picture, err error) {
	if err := o.awaitReleases(ctx); err != nil {
		return nil, err
	}
	err = o.screen.Capture(area, func(frame desktop.Frame) {
		taken = o.encoder.Encode(frame, size)
		o.offer(frame)
	})
	return taken, err
}

// offer lets the next action compare with a picture's frame, if no wait has left it one as good.
// It never waits for its turn: the dashboard takes pictures during a wait.
func (o *observer) offer(frame desktop.Frame) {
	select {
	case o.turn <- struct{}{}:
		defer func() { <-o.turn }()
	default:
		return
	}
	last := o.lastAction.Load()
	if frame.Area == o.screen.Bounds() && (o.motion.sampledAt.IsZero() || last != nil && last.isOnlyHandled()) {
		o.motion.see(frame)
	}
}
