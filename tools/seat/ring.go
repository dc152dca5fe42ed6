package seat

import (
	"fmt"
	"image"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

const (
	// minRingDelay applies even if the options ask for less.
	minRingDelay = 300 * time.Millisecond
	// frameTime is how long a compositor may take to show the ring, and the pace of a glide.
	frameTime = 16 * time.Millisecond
	glideTime = 12 * frameTime
)

// showRing shows the ring at a point, brings the pointer there, and returns
// once the ring has been visible for its whole delay, and no sooner than notBefore.
func (s *Session) showRing(pass *control.Pass, at image.Point, notBefore time.Time) error {
	err := pass.Press(func(l *control.Ledger) { l.Ring = true }, func() error { return s.desk.ShowRing(at) })
	if err != nil {
		return err
	}
	delay := max(max(s.options.RingDelay, minRingDelay)+frameTime, time.Until(notBefore))
	due := time.Now().Add(delay)
	control.ExtendClocks(pass, delay)
	raise := func() error { return pass.Send(s.desk.RaiseRing) }
	if err := s.glide(pass, at, s.glideTimeTo(at), raise); err != nil {
		return err
	}
	for time.Now().Before(due) || s.holdsPress() {
		if err := raise(); err != nil {
			return err
		}
		pause := frameTime
		if left := time.Until(due); left > 0 {
			pause = min(pause, left)
		}
		if err := control.Sleep(pass, pause); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) holdsPress() bool {
	after := s.currentConstraints().PressAfter
	select {
	case <-after:
		return false
	default:
		return after != nil
	}
}

// glideTimeTo is 0 for a point in a menu. On a straight way there the pointer
// would cross the menu's neighbours, and each would open in its place.
func (s *Session) glideTimeTo(at image.Point) time.Duration {
	top, err := s.desk.At(at)
	windows, _ := s.desk.List() // a fault of the desktop will show in the move
	if err == nil && top != desktop.NoWindow && !listed(windows, top) {
		return 0
	}
	return glideTime
}

func (s *Session) hideRing(pass *control.Pass) error {
	return pass.Release(func(l *control.Ledger) { l.Ring = false }, s.desk.HideRing)
}

// glide moves the pointer in steps, as a hand would, and calls each after every step.
func (s *Session) glide(pass *control.Pass, to image.Point, lasting time.Duration, each func() error) error {
	from, err := s.desk.Pointer()
	if err != nil || from == to {
		return err
	}
	inOrder := max(1, int(lasting/frameTime))
	for step := 1; step <= inOrder; step++ {
		if err := s.move(pass, from.Add(to.Sub(from).Mul(step).Div(inOrder))); err != nil {
			return err
		}
		if err := each(); err != nil {
			return err
		}
		if err := control.Sleep(pass, frameTime); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) move(pass *control.Pass, to image.Point) error {
	return pass.Send(func() error {
		s.update(func() { s.pointer = &to })
		return s.desk.Move(to)
	})
}

// placePointer puts the pointer exactly at a point. Reading the position back also waits for a
// frozen desktop, so the next press is never queued where a stop could not take it back.
func (s *Session) placePointer(pass *control.Pass, at image.Point) error {
	if err := s.move(pass, at); err != nil {
		return err
	}
	now, err := s.desk.Pointer()
	if err != nil || now == at {
		return err
	}
	// Most likely the person has moved it, and the interruption is on its way.
	if err := control.Sleep(pass, interruptionLag); err != nil {
		return err
	}
	return fmt.Errorf("the pointer cannot reach %d,%d: no monitor shows that point, or an application confines the pointer", at.X, at.Y)
}
