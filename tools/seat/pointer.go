package seat

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

const (
	// interruptionLag is how long after its effects the watcher may report the person's input.
	interruptionLag = 30 * time.Millisecond
	// clickFocusWait lets the focus follow a click, so that keys sent next do too.
	clickFocusWait = 100 * time.Millisecond
	// dropPause lets an application see where a drag is before it ends.
	dropPause = 4 * frameTime
)

// Pointer returns where the run last put the pointer, as the person may have
// moved it since; before that, where it is.
func (s *Session) Pointer() (image.Point, error) {
	var last *image.Point
	s.update(func() { last = s.pointer })
	if last != nil {
		return *last, nil
	}
	return s.desk.Pointer()
}

// Move puts the pointer at a point.
func (s *Session) Move(ctx context.Context, to image.Point) error {
	return s.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error {
		dragging := false
		if err := pass.Read(func(l *control.Ledger) { dragging = len(l.Buttons) > 0 }); err != nil {
			return err
		}
		if dragging {
			if err := s.checkAppAt(to); err != nil {
				return err
			}
			if err := s.glide(pass, to, glideTime, func() error { return nil }); err != nil {
				return err
			}
		}
		return s.placePointer(pass, to)
	}})
}

// press shows the ring, holds the modifiers, and then presses the button.
// It leaves the button down and the ring on the screen.
func (s *Session) press(pass *control.Pass, target *actionTarget, button desktop.Button, keys *keyboard, modifiers []desktop.Key, count *atomic.Int64) error {
	at := *target.point
	held, err := isButtonDown(pass, button)
	if err == nil && held {
		err = errors.New("that button is already down: use mouse_up first")
	}
	if err == nil {
		err = s.showRing(pass, at, s.seat.lastClick.Load().pairsUntil(at, button))
	}
	if err == nil {
		err = s.awaitUncovered(pass, target)
	}
	if err == nil {
		err = keys.hold(modifiers, nil)
	}
	if err == nil {
		err = s.buttonDown(pass, at, button, count)
	}
	s.update(func() {
		if err == nil && s.baseline != nil && s.baseline.focusOnly {
			s.baseline = nil // the press has set the focus
		}
	})
	return err
}

func isButtonDown(pass *control.Pass, button desktop.Button) (held bool, err error) {
	err = pass.Read(func(l *control.Ledger) { held = slices.Contains(l.Buttons, button) })
	return held, err
}

func (s *Session) buttonDown(pass *control.Pass, at image.Point, button desktop.Button, count *atomic.Int64) error {
	if err := inOrder(func() error { return s.placePointer(pass, at) }, s.checkLayout, func() error { return s.checkAppAt(at) }); err != nil {
		return err
	}
	return pass.Press(func(l *control.Ledger) { l.ButtonDown(button, at) }, func() error {
		s.seat.person.noteOwnInput()
		count.Add(1)
		return s.desk.Button(button, true)
	})
}

// buttonUp waits for the release to take effect: a motion sent before then
// would carry the click along with it.
func (s *Session) buttonUp(pass *control.Pass, button desktop.Button) error {
	err := pass.Release(func(l *control.Ledger) { l.ButtonUp(button) }, func() error {
		s.seat.person.noteOwnInput()
		return s.desk.Button(button, false)
	})
	if err != nil {
		return err
	}
	released, err := poll(pass, busyLimit, func() (bool, error) { return s.desk.Released(button) })
	s.noteClick(button)
	if pass.Err() != nil {
		return nil //nolint:nilerr // it has been sent, and what comes next will meet the interruption
	}
	if err == nil && !released {
		err = fmt.Errorf("the desktop has kept the button down for %s", busyLimit)
	}
	return err
}

// inOrder runs each step in turn, up to the first that fails.
func inOrder(all ...func() error) error {
	for _, step := range all {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// Click presses and releases a button count times, with modifiers held.
func (s *Session) Click(ctx context.Context, at image.Point, button desktop.Button, count int, modifiers []desktop.Key) error {
	var pressed atomic.Int64
	return s.perform(ctx, action{
		findTarget: s.pointerTarget(at),
		resumable:  func() bool { return pressed.Load() == 0 },
		sent:       func() Delivery { return pressesSent(pressed.Load(), count) },
		send: func(pass *control.Pass, target *actionTarget) error {
			keys := s.keyboard(pass, target.focus)
			err := s.press(pass, target, button, keys, modifiers, &pressed)
			for err == nil && int(pressed.Load()) < count {
				err = s.buttonUp(pass, button)
				if err == nil {
					err = s.buttonDown(pass, at, button, &pressed)
				}
			}
			if err != nil {
				return err
			}
			err = inOrder(func() error { return s.buttonUp(pass, button) }, func() error { return s.hideRing(pass) }, keys.finish)
			if err == nil {
				s.awaitFocus(pass, at)
			}
			return ignoreInterruption(err)
		},
	})
}

// ignoreInterruption is for the end of an action whose presses are all sent: an
// interruption there does the releases, and so completes it.
func ignoreInterruption(err error) error {
	if errors.Is(err, control.ErrInterrupted) {
		return nil
	}
	return err
}

func pressesSent(sent int64, of int) Delivery {
	switch {
	case sent == 0:
		return Delivery{Words: "press not sent"}
	case of == 1:
		return Delivery{Count: 1, Words: "the press was sent"}
	default:
		return delivered(sent, of, "presses")
	}
}

// awaitFocus waits briefly for the clicked window to get the focus. It returns no error, as many windows take none.
func (s *Session) awaitFocus(ctx context.Context, clicked image.Point) {
	_, _ = poll(ctx, clickFocusWait, func() (bool, error) {
		under, underErr := s.desk.At(clicked)
		focus, focusErr := s.desk.Focused()
		return under == desktop.NoWindow || under == focus, errors.Join(underErr, focusErr)
	})
}

// Drag presses a button at the path's first point and releases it at the last.
func (s *Session) Drag(ctx context.Context, path []image.Point, button desktop.Button, modifiers []desktop.Key) error {
	var pressed atomic.Int64
	return s.perform(ctx, action{
		findTarget: s.pointerTarget(path[0]),
		resumable:  func() bool { return pressed.Load() == 0 },
		sent: func() Delivery {
			if pressed.Load() == 0 {
				return pressesSent(0, 1)
			}
			// Nothing was dropped anywhere, so it counts as not sent.
			return Delivery{Words: "the drag went back to where it began, and was released there"}
		},
		send: func(pass *control.Pass, target *actionTarget) error {
			keys := s.keyboard(pass, target.focus)
			err := inOrder(
				func() error { return s.press(pass, target, button, keys, modifiers, &pressed) },
				func() error { return s.hideRing(pass) },
				func() error { return s.followPath(pass, path[1:]) },
				func() error { return s.checkAppAt(path[len(path)-1]) },
				func() error { return s.buttonUp(pass, button) },
			)
			if err != nil {
				return err
			}
			return ignoreInterruption(keys.finish())
		},
	})
}

func (s *Session) followPath(pass *control.Pass, path []image.Point) error {
	progress := func() error { control.ResetClocks(pass); return nil }
	for _, point := range path {
		if err := s.glide(pass, point, 2*glideTime/time.Duration(len(path)), progress); err != nil {
			return err
		}
	}
	if err := control.Sleep(pass, dropPause); err != nil {
		return err
	}
	return s.placePointer(pass, path[len(path)-1])
}

// MouseDown presses a button and leaves it down, until MouseUp or the run's end.
func (s *Session) MouseDown(ctx context.Context, at image.Point, button desktop.Button) error {
	var pressed atomic.Int64
	return s.perform(ctx, action{
		findTarget: s.pointerTarget(at),
		resumable:  func() bool { return pressed.Load() == 0 },
		sent:       func() Delivery { return pressesSent(pressed.Load(), 1) },
		send: func(pass *control.Pass, target *actionTarget) error {
			if err := s.press(pass, target, button, s.keyboard(pass, target.focus), nil, &pressed); err != nil {
				return err
			}
			s.update(func() { s.down = append(s.down, button) })
			return s.hideRing(pass)
		},
	})
}

// MouseUp releases the button that MouseDown pressed last.
func (s *Session) MouseUp(ctx context.Context) error {
	var button desktop.Button
	s.update(func() {
		if last := len(s.down) - 1; last >= 0 {
			button, s.down = s.down[last], s.down[:last]
		}
	})
	if button == 0 {
		return errors.New("no button is down: use mouse_down first")
	}
	return s.perform(ctx, action{kind: command, send: func(pass *control.Pass, _ *actionTarget) error {
		held, err := isButtonDown(pass, button)
		if err != nil {
			return err
		}
		if !held {
			return errors.New("the drag was interrupted: its button was let go where it went down")
		}
		return s.buttonUp(pass, button)
	}})
}

// Scroll turns the wheel at a point; notches are positive down and to the right.
func (s *Session) Scroll(ctx context.Context, at, notches image.Point, modifiers []desktop.Key) error {
	turns := slices.Concat(
		slices.Repeat([]desktop.Button{desktop.WheelDown}, max(0, notches.Y)),
		slices.Repeat([]desktop.Button{desktop.WheelUp}, max(0, -notches.Y)),
		slices.Repeat([]desktop.Button{desktop.WheelRight}, max(0, notches.X)),
		slices.Repeat([]desktop.Button{desktop.WheelLeft}, max(0, -notches.X)),
	)
	var turned atomic.Int64
	return s.perform(ctx, action{
		findTarget: s.pointerTarget(at),
		kind:       edit,
		sent:       func() Delivery { return delivered(turned.Load(), len(turns), "notches") },
		send: func(pass *control.Pass, target *actionTarget) error {
			keys := s.keyboard(pass, target.window.ID)
			err := keys.hold(modifiers, nil)
			for err == nil && int(turned.Load()) < len(turns) {
				wheel := turns[turned.Load()]
				target.patch = desktop.Frame{} // scrolling changes the pixels, so do not compare them after an interruption
				err = inOrder(keys.pace, func() error { return s.buttonDown(pass, at, wheel, &turned) }, func() error { return s.buttonUp(pass, wheel) })
			}
			if err != nil {
				return err
			}
			return ignoreInterruption(keys.finish())
		},
	})
}
