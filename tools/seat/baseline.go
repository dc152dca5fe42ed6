package seat

import (
	"context"
	"image"
	"slices"

	"reins/tools/desktop"
)

// baseline is the desktop as it was when an interruption began. The next action
// takes its target from here, and not from the desktop as the person has left it.
type baseline struct {
	ready    chan struct{} // closed once the rest may be read
	focus    desktop.WindowID
	controls map[int]string
	windows  []desktop.Window // frontmost first
	frame    desktop.Frame
	// outdated, guarded by Session.mu, says that the screen was expected to change, so the frame must not be compared.
	outdated bool
	// focusOnly, guarded by Session.mu, says that a script has observed the desktop since.
	// Pointer actions then ignore the baseline, but keys still go to its focused window.
	focusOnly bool
}

// noteInterruption starts to record a baseline, unless an earlier interruption
// already has. If focus is NoWindow, the focused window is looked up.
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

// read fills in the baseline. It ignores errors, as an action can do without the
// missing parts. The focus of an earlier baseline, if there is one, is kept.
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

// Asking records a baseline before the person is asked about an action.
func (s *Session) Asking(ctx context.Context) error {
	if err := s.Quiet(ctx); err != nil {
		return err
	}
	return s.noteInterruption(desktop.NoWindow).await(ctx)
}

// IntendedWindow returns the window that an action is meant for, whatever an interruption
// has put in front since: the one at point, or with no point the focused one.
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
		err = from.await(ctx)
		if err != nil {
			break
		}
		id = from.focus
		if point != nil {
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

// Looked drops the baseline, so that the next action takes the desktop as it is now.
// Call it when the run has set the focus itself, or the person has done so on its behalf.
func (s *Session) Looked() { s.update(func() { s.baseline = nil }) }

// Observed drops the baseline, as the planner has been shown the desktop. A script
// cannot react to what it is shown, so its keys still go to the baseline's window.
func (s *Session) Observed() {
	if !s.currentConstraints().Scripted {
		s.noteSighting()
	}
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
	s.noteAction(s.newSettling(passive))
	if interrupted {
		s.ReturnTo(window)
	}
}

// Waited says that the run has waited for the screen to change, so that pixels
// which differ from the baseline are no reason to refuse the next action.
func (s *Session) Waited() {
	s.update(func() {
		if s.baseline != nil {
			s.baseline.outdated = true
		}
	})
}

// Navigated says that the run has had a browser open a page, which may be there already.
func (s *Session) Navigated() {
	s.update(func() { s.baseline, s.launched = nil, true })
	s.noteAction(s.newSettling(passive))
}
