package seat

import (
	"context"
	"image"
	"slices"
	"time"

	"reins/tools/desktop"
)

// baseline is the desktop as it was when an interruption began. The next action
// takes its aim from here, and not from what the person has made of it since.
type baseline struct {
	ready    chan struct{} // closed once the rest may be read
	focus    desktop.WindowID
	controls map[int]string
	windows  []desktop.Window // frontmost first
	frame    desktop.Frame
	// outdated, guarded by Session.mu, says that the pixels were expected to change.
	outdated bool
	// focusOnly, guarded by Session.mu, says that a script has looked at the desktop since. Its pointer goes by that look, and its keys still by the baseline.
	focusOnly bool
}

// remember starts a baseline, unless an earlier interruption already has. A focus
// of NoWindow is looked up.
func (s *Session) noteInterruption(focus desktop.WindowID) *baseline {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interruptions++
	if earlier := s.baseline; earlier == nil || earlier.focusOnly {
		s.baseline = &baseline{ready: make(chan struct{}), focus: focus, controls: s.seat.controls.now()}
		go s.baseline.read(s.desk, earlier)
	}
	return s.baseline
}

// read leaves out what it cannot get, and the action then aims at what it finds. An earlier baseline, if not nil, gives the focus.
func (b *baseline) read(desk desktop.Desktop, earlier *baseline) {
	defer close(b.ready)
	if earlier != nil {
		<-earlier.ready
		b.focus = earlier.focus
	}
	_ = desk.Capture(desk.Bounds(), func(frame desktop.Frame) {
		b.frame = desktop.Frame{Area: frame.Area, Pix: slices.Clone(frame.Pix)}
	})
	now, _ := desk.Focused()
	if b.focus == desktop.NoWindow {
		b.focus = now
	}
	b.windows, _ = desk.List()
	// The person's click may have raised another window already.
	if at := slices.IndexFunc(b.windows, func(w desktop.Window) bool { return w.ID == b.focus }); at > 0 && now != b.focus {
		b.windows = slices.Insert(slices.Delete(slices.Clone(b.windows), at, at+1), 0, b.windows[at])
	}
}

func (b *baseline) await(ctx context.Context) error {
	select {
	case <-b.ready:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Asking notes how the desktop is before the person is asked about an action.
func (s *Session) Asking(ctx context.Context) error {
	if err := s.Quiet(ctx); err != nil {
		return err
	}
	return s.noteInterruption(desktop.NoWindow).await(ctx)
}

// IntendedWindow returns the window that an action is meant for, whatever an interruption
// has put in front since: the one at point, or with no point the one that has the keys.
func (s *Session) IntendedWindow(ctx context.Context, point *image.Point) (_ desktop.Window, err error) {
	var from *baseline
	s.update(func() {
		if s.baseline != nil && (point == nil || !s.baseline.focusOnly) {
			from = s.baseline
		}
	})
	var id desktop.WindowID
	switch {
	case from != nil:
		if err = from.await(ctx); err != nil {
			break
		}
		if id = from.focus; point != nil {
			id = desktop.WindowAt(from.windows, *point).ID
		}
	case point != nil:
		id, err = s.desk.At(*point)
	default:
		id, err = s.desk.Focused()
	}
	window, _ := s.desk.Describe(id) // there may be none
	return window, err
}

// Looked says that the run takes the desktop as it now is: it has set the focus itself, or the person has on its behalf.
func (s *Session) Looked() { s.update(func() { s.baseline = nil }) }

// Observed says that the run has seen how the desktop now is. That changes nothing of where a script means its keys to go.
func (s *Session) Observed() {
	s.update(func() {
		if s.baseline != nil && s.constraints.Scripted {
			s.baseline.focusOnly, s.baseline.outdated = true, true
		} else {
			s.baseline = nil
		}
	})
}

// ReturnTo has the next action bring a window back to the front, as after an interruption that began there.
func (s *Session) ReturnTo(window desktop.WindowID) {
	s.Looked()
	s.noteInterruption(window)
	s.Waited() // its pixels are not known
}

// Expect says that a window which the run waited for is open. If the person
// has been at work meanwhile, the next keys are meant for that window.
func (s *Session) Expect(window desktop.WindowID) {
	interrupted := false
	s.update(func() { interrupted, s.baseline = s.baseline != nil, nil })
	s.noteAction(0)
	if interrupted {
		s.ReturnTo(window)
	}
}

// Waited says that the run has given the screen time to change.
func (s *Session) Waited() {
	s.update(func() {
		if s.baseline != nil {
			s.baseline.outdated = true
		}
	})
}

// Launching must come before a program is started, so that its window counts as a change of the screen.
func (s *Session) Launching() { _, _ = s.sample() } // a fault will show in the next picture

// Launched says that the run has started a program, which is likely to open a window.
func (s *Session) Launched() { s.expectWindow(launchWait) }

// Navigated says that the run has had a browser open a page, which may be there already.
func (s *Session) Navigated() { s.expectWindow(0) }

func (s *Session) expectWindow(patience time.Duration) {
	s.update(func() { s.baseline, s.launched = nil, true })
	s.noteAction(patience)
}
