package seat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

// Session is one run's use of a seat. It takes one action at a time.
type Session struct {
	*observer

	seat     *Seat
	desk     desktop.Desktop
	options  Options
	sighting atomic.Pointer[sighting] // nil until a planner that sees has looked

	mu            sync.Mutex
	acting        bool             // an action has begun to send, and has not ended
	sent          func() Delivery  // nil unless an action is under way or has failed
	baseline      *baseline        // nil unless the run was interrupted since it last looked
	launched      bool             // a program was started, and no action has taken a target since
	launching     launch           // the desktop ahead of the program that is being started
	interruptions int              // counts pauses, approvals and the person's presses
	pointer       *image.Point     // where the run last put the pointer
	down          []desktop.Button // pressed by MouseDown, in order
	constraints   Constraints
}

func newSession(seat *Seat, options Options) *Session {
	return &Session{observer: newObserver(seat), seat: seat, desk: seat.desk, options: options}
}

// Desktop returns the desktop, for reading only.
func (s *Session) Desktop() desktop.Desktop { return s.desk }

// Access returns the seat's.
func (s *Session) Access() desktop.Accessibility { return s.seat.Access }

// Gate returns the desktop's gate.
func (s *Session) Gate() *control.Gate { return s.seat.gate }

// action is one piece of input, which a pause or the person may interrupt.
type action struct {
	// findTarget records the window or point that the action is meant for; nil if it has none.
	findTarget func(context.Context) (*actionTarget, error)
	// send sends what has not been sent yet.
	send func(*control.Pass, *actionTarget) error
	// resumable reports whether send may be called again after an interruption; nil means always.
	resumable func() bool
	// sent says how much has gone out. Any goroutine may call it.
	sent func() Delivery
	// kind says what it may lead to. One with a target is a command, unless this says otherwise.
	kind actionKind
}

// Delivery is how much of an action went out.
type Delivery struct {
	// Count is in the action's own unit: characters, presses or notches of the wheel.
	Count int
	// Words say the same to a person. They are empty for an action that has no parts.
	Words string
}

func delivered(sent int64, of int, unit string) Delivery {
	return Delivery{Count: int(sent), Words: fmt.Sprintf("%d of %d %s sent", sent, of, unit)}
}

var errCutShort = errors.New("interrupted by a pause or by the person, and all that it held was let go")

// perform runs an action to its end, with a new attempt after each interruption.
func (s *Session) perform(ctx context.Context, a action) (err error) {
	after := s.newSettling(a.kind)
	s.update(func() { s.sent = a.sent })
	defer s.noteAction(after)
	defer s.update(func() {
		s.acting = false
		if err == nil {
			s.sent = nil
		}
	})
	var target *actionTarget
	if a.findTarget != nil {
		target, err = a.findTarget(ctx)
		if err != nil {
			return err
		}
		after.kind = cmp.Or(a.kind, command)
		previous := s.lastAction.Load()
		// A click needs no such wait, as its ring takes longer.
		if after.kind == confirm && previous != nil && previous.kind == edit {
			if err := s.awaitValidation(ctx, target.focus, previous); err != nil {
				return err
			}
		}
		// A fault of the desktop, or a stop, will show in the attempt.
		_ = s.inTurn(ctx, func() error { return after.prepare(ctx, target, previous) })
	}
	for {
		err = s.attempt(ctx, a, target)
		if !errors.Is(err, control.ErrInterrupted) {
			return err
		}
		if a.resumable != nil && !a.resumable() {
			// Fail only once the gate opens again: the interruption may be the first key
			// of a stop chord, and the action should then end as stopped.
			a.send, target = func(*control.Pass, *actionTarget) error { return errCutShort }, nil
		}
		if target != nil {
			target.interrupted = true
		}
	}
}

// attempt waits for the gate, checks the constraints and the target, and sends.
func (s *Session) attempt(ctx context.Context, a action, target *actionTarget) error {
	why := s.seat.waitReason()
	yielding := why != ""
	if yielding {
		s.options.Held(why)
	}
	pass, err := s.seat.gate.Begin(ctx)
	if err != nil {
		return err
	}
	if yielding {
		s.options.Held("")
	}
	s.update(func() { s.acting = true })
	constraints := s.currentConstraints()
	if constraints.StillWanted != nil {
		err = constraints.StillWanted()
	}
	if err == nil && target != nil {
		target.interrupted = target.interrupted || yielding
		err = s.restoreTarget(pass, target)
	}
	if err == nil && target != nil && target.point == nil && !constraints.MayReachDashboard {
		err = s.refuseDashboard(pass, target.focus)
	}
	if err == nil {
		err = a.send(pass, target)
	}
	if err != nil {
		pass.Abort()
		return err
	}
	// All has been sent, so an interruption from here on changes nothing.
	err = pass.Commit(s.desk.Sync)
	if err != nil && pass.Err() != nil {
		err = nil
		if ctx.Err() != nil {
			pass.Abort()
		}
	}
	pass.End()
	return err
}

// Sent returns how much went out of an action that failed or was abandoned. A second call returns nothing.
func (s *Session) Sent() Delivery {
	var sent func() Delivery
	s.update(func() { sent, s.sent = s.sent, nil })
	if sent == nil {
		return Delivery{}
	}
	return sent()
}

// personPressed pauses the run if the person clicks, or presses a key that is no modifier, during an action.
func (s *Session) personPressed(activity desktop.Activity) {
	s.noteInterruption(activity.Focus)
	intrudes := activity.Kind == desktop.ButtonDown || activity.Key.Modifier() == 0
	s.update(func() {
		intrudes = intrudes && s.acting
		if intrudes {
			s.acting = false
		}
	})
	if intrudes {
		s.seat.pause("you used the mouse or the keyboard in the middle of an action")
	}
}

// Paused records a baseline as a pause begins. It does not wait for the desktop.
func (s *Session) Paused() {
	s.update(func() { s.acting = false })
	s.noteInterruption(desktop.NoWindow)
}

func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// poll is control.Poll at the pace of a key press.
func poll(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	const longestInterval = 8 * time.Millisecond
	return control.Poll(ctx, limit, longestInterval, done)
}
