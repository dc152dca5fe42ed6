package seat

import (
	"bytes"
	"context"
	"image"
	"sync"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

const (
	// quietFor is how long the screen must stand still after an action.
	quietFor = 100 * time.Millisecond
	// quietLimit, counted from the action, is for screens that never do.
	quietLimit = time.Second
	quietPoll  = 10 * time.Millisecond
	// answerWait and launchWait are how long a press, and a new program, get to show anything at all.
	answerWait = 400 * time.Millisecond
	launchWait = 3 * time.Second
)

// largestCaret bounds a change that does not count as one.
var largestCaret = image.Rect(0, 0, 4, 80)

// Stillness is how the screen stands after an action.
type Stillness int

// The ways in which a wait for the screen ends.
const (
	Still Stillness = iota
	Unchanged
	Moving
)

// lastAction is the last thing that the run did to the screen.
type lastAction struct {
	at time.Time
	// patience is how long a first change is waited for; 0 once one has come, or if none need come.
	patience time.Duration
	// changedAt is when the screen was last seen to change, and at the earliest at.
	changedAt time.Time
	limit     time.Time
}

func newLastAction(patience time.Duration) lastAction {
	now := time.Now()
	return lastAction{at: now, changedAt: now, patience: patience, limit: now.Add(max(quietLimit, patience+quietFor))}
}

// mirror is a copy of the screen as it was last seen.
type mirror struct {
	mu    sync.Mutex
	frame desktop.Frame
}

// update returns the area in which the screen differs from the copy.
func (m *mirror) update(now desktop.Frame) (changed image.Rectangle) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.frame.Area != now.Area {
		m.frame = desktop.Frame{Area: now.Area, Pix: bytes.Clone(now.Pix)}
		return now.Area
	}
	stride := 4 * now.Area.Dx()
	for y := range now.Area.Dy() {
		was, is := m.frame.Pix[y*stride:][:stride], now.Pix[y*stride:][:stride]
		if bytes.Equal(was, is) {
			continue
		}
		first, last := 0, stride-1
		if isCaret(changed) { // beyond that, the exact area no longer matters
			for was[first] == is[first] {
				first++
			}
			for was[last] == is[last] {
				last--
			}
		}
		changed = changed.Union(image.Rect(first/4, y, last/4+1, y+1))
		copy(was, is)
	}
	return changed
}

func isCaret(change image.Rectangle) bool { return change.Sub(change.Min).In(largestCaret) }

// glance reports whether the screen has changed since the last one.
func (s *Session) glance() (changed bool, err error) {
	err = s.desk.Capture(s.desk.Bounds(), func(frame desktop.Frame) { changed = !isCaret(s.mirror.update(frame)) })
	return changed, err
}

// Launching comes before a program is started, and Launched after.
func (s *Session) Launching() { _, _ = s.glance() } // a fault will show in the next picture

// Launched says that the run has started a program, which is likely to open a window.
func (s *Session) Launched() { s.opened(launchWait) }

// Navigated says that the run has had a browser open a page, which may be there already.
func (s *Session) Navigated() { s.opened(0) }

func (s *Session) opened(patience time.Duration) {
	s.update(func() { s.baseline, s.launched, s.lastAction = nil, true, newLastAction(patience) })
}

// Quiet waits for the screen to stand still after what the run last did.
func (s *Session) Quiet(ctx context.Context) error {
	_, err := s.await(ctx, false)
	return err
}

// Settle is Quiet, but first gives a slow application time to answer at all.
func (s *Session) Settle(ctx context.Context) (Stillness, error) { return s.await(ctx, true) }

func (s *Session) await(ctx context.Context, patient bool) (Stillness, error) {
	var last lastAction
	s.update(func() { last = s.lastAction })
	if last.patience == 0 && time.Now().After(last.limit) {
		return Still, nil
	}
	defer s.update(func() {
		if s.lastAction.at.Equal(last.at) {
			s.lastAction = last
		}
	})
	for watched := false; ; watched = true {
		changed, err := s.glance()
		if err != nil {
			return Still, err
		}
		now := time.Now()
		if changed {
			last.patience, last.changedAt = 0, now
		}
		switch wait := last.changedAt.Add(quietFor).Sub(now); {
		case patient && last.patience > 0 && now.Sub(last.at) >= last.patience:
			last.patience = 0
			return Unchanged, nil
		case wait <= 0 && (!patient || last.patience == 0), !watched && now.After(last.limit):
			return Still, nil
		case now.After(last.limit):
			return Moving, nil
		case wait > 0:
			err = control.Sleep(ctx, min(quietPoll, wait))
		default:
			err = control.Sleep(ctx, quietPoll)
		}
		if err != nil {
			return Still, err
		}
	}
}
