package seat

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/picture"
)

const (
	// focusWait is how long a window manager gets to move the focus.
	focusWait = 500 * time.Millisecond
	// repaintWait is how long a window gets to look as it did, once it is back in front.
	repaintWait = 700 * time.Millisecond
	// uncoverWait is how long a window that has come over a click's point gets to go away.
	uncoverWait = 2 * time.Second
	// patchRadius is how many pixels around a point are compared after an interruption.
	patchRadius = 24
)

// ErrChanged refuses an action whose target is no longer as it was.
var ErrChanged = errors.New("the target changed while the run was interrupted")

// actionTarget is the window, and for a pointer action the point, that an action is meant for.
type actionTarget struct {
	focus desktop.WindowID
	// controls has each process's focused control as the interruption began; nil before one.
	controls map[int]string
	// The rest is for the pointer's actions only.
	point  *image.Point
	window desktop.Window
	// top was the window or menu at the point. It is nil if the target comes from a baseline, which lists no menus,
	// or if a tooltip was there, which goes as the pointer comes.
	top   *desktop.WindowID
	patch desktop.Frame // no pixels if they are not to be compared

	interrupted   bool
	interruptions int // Session.interruptions when the target was found; -1 if it comes from a baseline
}

// takeBaseline consumes the baseline, if there is one, and starts a target from it.
func (s *Session) takeBaseline(ctx context.Context, forKeys bool) (target *actionTarget, from *baseline, err error) {
	target = &actionTarget{}
	var outdated, launched bool
	s.update(func() {
		if s.baseline != nil && (forKeys || !s.baseline.focusOnly) {
			from, s.baseline = s.baseline, nil
		}
		target.interruptions = s.interruptions
		outdated, launched, s.launched = from != nil && from.outdated, s.launched, false
	})
	target.focus, err = s.desk.Focused()
	if err != nil || from == nil {
		return target, nil, err
	}
	if err := from.await(ctx); err != nil {
		return nil, nil, err
	}
	// The baseline is from before the launched program's window opened.
	if launched && outdated && !listed(from.windows, target.focus) {
		return target, nil, nil
	}
	if outdated {
		from.frame = desktop.Frame{}
	}
	target.focus, target.interruptions = from.focus, -1
	if !outdated {
		target.controls = from.controls
	}
	return target, from, nil
}

func (s *Session) keyTarget(ctx context.Context) (*actionTarget, error) {
	target, _, err := s.takeBaseline(ctx, true)
	if only := s.currentConstraints().KeysTo; err == nil && only != desktop.NoWindow && target.focus != only {
		return nil, errors.New("another window has taken the keyboard")
	}
	return target, err
}

func (s *Session) pointerTarget(point image.Point) func(context.Context) (*actionTarget, error) {
	return func(ctx context.Context) (*actionTarget, error) {
		target, from, err := s.takeBaseline(ctx, false)
		if err != nil {
			return nil, err
		}
		target.point = &point
		area := image.Rectangle{Min: point, Max: point}.Inset(-patchRadius).Intersect(s.desk.Bounds())
		if from != nil {
			target.window = desktop.WindowAt(from.windows, point)
			if area.In(from.frame.Area) {
				target.patch = from.frame.Crop(area)
			}
			return target, nil
		}
		id, err := s.desk.At(point)
		if err != nil {
			return nil, err
		}
		target.window, _ = s.desk.Describe(id) // the bare desktop has no description
		if target.window.Kind != desktop.Tooltip {
			target.top = &id
		}
		return target, s.desk.Capture(area, func(frame desktop.Frame) { target.patch = frame.Crop(area) })
	}
}

// awaitUncovered fails unless the target's window is the one at its point, or is so again soon.
// A dialog may have opened there, or the window may have closed, while the ring was shown.
func (s *Session) awaitUncovered(pass *control.Pass, target *actionTarget) error {
	if target.top == nil {
		return nil
	}
	var top desktop.WindowID
	same, err := poll(pass, uncoverWait, func() (same bool, err error) {
		top, err = s.desk.At(*target.point)
		if err == nil && top != *target.top {
			err = pass.Send(s.desk.RaiseRing)
		}
		return top == *target.top, err
	})
	if same || err != nil {
		return err
	}
	if err := s.checkAppAt(*target.point); err != nil {
		return err
	}
	if was, err := s.desk.Describe(*target.top); *target.top != desktop.NoWindow && (err != nil || was.Hidden) {
		return coveredError("the window at that point has closed")
	}
	other, _ := s.desk.Describe(top) // it may have gone again
	return coveredError(fmt.Sprintf("another window, %q, has come to be at that point", other.Title))
}

// coveredError is an ErrChanged that no interruption has caused.
type coveredError string

func (c coveredError) Error() string { return string(c) }

func (coveredError) Is(other error) bool { return other == ErrChanged }

// restoreTarget gives the focus back to the target's window after an interruption, and
// fails if the target is not as it was.
func (s *Session) restoreTarget(pass *control.Pass, target *actionTarget) error {
	disturbed := false
	s.update(func() {
		disturbed = s.interruptions != target.interruptions
		if s.baseline == nil || s.baseline.focusOnly {
			return
		}
		if target.controls == nil {
			target.controls = s.baseline.controls
		}
		s.baseline = nil
	})
	if !disturbed && !target.interrupted {
		return nil
	}
	focused, err := s.refocus(pass, target.focus)
	if err != nil {
		return err
	}
	if target.point == nil {
		if !focused {
			return fmt.Errorf("%w: its window has closed, or does not take the focus back", ErrChanged)
		}
		err = s.restoreControl(pass, target)
		if err == nil {
			target.controls = nil // a Tab in the text may move on from here
		}
		return err
	}
	if err := s.restoreWindow(pass, target); err != nil {
		return err
	}
	// Skip the comparison if the person only moved the mouse. That changes no
	// pixels, and a window that has just opened could fail it by still drawing.
	if !disturbed || target.patch.Pix == nil {
		return nil
	}
	same, err := poll(pass, repaintWait, func() (same bool, err error) {
		err = s.desk.Capture(target.patch.Area, func(now desktop.Frame) { same = picture.Alike(now, target.patch) })
		return same, err
	})
	if err == nil && !same {
		err = fmt.Errorf("%w: the screen around %d,%d looks different", ErrChanged, target.point.X, target.point.Y)
	}
	return err
}

// restoreWindow raises the target's window if it is covered, and fails if it has moved or closed.
func (s *Session) restoreWindow(pass *control.Pass, target *actionTarget) error {
	was := target.window
	if was.ID == desktop.NoWindow {
		return nil // a menu, a title bar or the bare desktop: only the pixels can be compared
	}
	now, err := s.desk.Describe(was.ID)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrChanged, err)
	case now.Bounds != was.Bounds:
		return fmt.Errorf("%w: the window %q has moved", ErrChanged, was.Title)
	}
	onTop := func() (bool, error) {
		top, err := s.desk.At(*target.point)
		if err != nil || top == was.ID {
			return err == nil, err
		}
		// A baseline lists no menus, so one that is open above its window is no obstacle.
		windows, err := s.desk.List()
		return target.interruptions < 0 && target.patch.Pix != nil && !listed(windows, top), err
	}
	if ok, err := onTop(); ok || err != nil {
		return err
	}
	if err := pass.Send(func() error { return s.desk.Activate(was.ID) }); err != nil {
		return err
	}
	ok, err := poll(pass, focusWait, onTop)
	if err == nil && !ok {
		err = fmt.Errorf("%w: another window covers %q", ErrChanged, was.Title)
	}
	return err
}

func listed(windows []desktop.Window, id desktop.WindowID) bool {
	return slices.ContainsFunc(windows, func(w desktop.Window) bool { return w.ID == id })
}

// refocus reports whether the window has the focus, after asking for it if need be.
func (s *Session) refocus(pass *control.Pass, window desktop.WindowID) (bool, error) {
	hasFocus := func() (bool, error) {
		now, err := s.desk.Focused()
		return now == window, err
	}
	if ok, err := hasFocus(); ok || err != nil {
		return ok, err
	}
	if _, closed := s.desk.Describe(window); closed != nil {
		return false, s.desk.Sync()
	}
	if err := pass.Send(func() error { return s.desk.Activate(window) }); err != nil {
		return false, err
	}
	return poll(pass, focusWait, hasFocus)
}

// Focus raises a window and gives it the keyboard focus.
func (s *Session) Focus(ctx context.Context, window desktop.Window) error {
	return s.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error {
		focused, err := s.refocus(pass, window.ID)
		if err == nil && !focused {
			err = fmt.Errorf("the window %q did not take the focus: a dialog may be holding it", window.Title)
		}
		s.Looked()
		return err
	}})
}

// Uncover makes sure that a window is the one at a point, and raises it if need be.
func (s *Session) Uncover(ctx context.Context, window desktop.Window, at image.Point) error {
	return s.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error {
		s.Looked()
		err := s.restoreWindow(pass, &actionTarget{point: &at, window: window})
		if errors.Is(err, ErrChanged) {
			return fmt.Errorf("the window %q does not come to the front", window.Title)
		}
		return err
	}})
}
