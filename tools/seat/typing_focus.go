package seat

import (
	"context"
	"time"

	"reins/tools/desktop"
)

const (
	// longText is how many characters make it worth suspending the reports.
	longText = 50
	// askLimit bounds the question for the focused control that follows a suspension.
	askLimit = 2 * time.Second
	// unknownControl equals no control that an application reports.
	unknownControl = "unknown"
)

// FocusReports are what leads to ControlFocused. They cost an application several times the work for each key.
type FocusReports struct {
	// Suspend ends them until resume is called. An application knows of either by the time that it next answers Access.
	Suspend func(context.Context) (resume func())
	Access  desktop.Accessibility
}

// focusTracker stands in for the reports while a long text is typed. It asks for the focused control after each key that may move it.
type focusTracker struct {
	seat   *Seat
	window desktop.Window
	// control is the last answer.
	control string
	resume  func()
}

// trackFocus suspends the reports. It returns nil where they must stay, or cost nothing.
func (s *Session) trackFocus(keys *keyboard) (*focusTracker, error) {
	if s.seat.Reports == nil {
		return nil, nil
	}
	// GTK must not hear of the suspension while it reports a key, and Qt's next keys would overtake those that it holds back.
	if err := keys.pacer.catchUp(0); err != nil || keys.pacer.isRelayed() {
		return nil, err
	}
	window, _ := s.desk.Describe(keys.window) // a closed window has no control
	t := &focusTracker{seat: s.seat, window: window, control: s.seat.controls.now()[window.PID]}
	// An answer can be compared with a report only where both name a control alike.
	if asked := t.ask(keys.pass, window); asked == unknownControl || t.control != "" && t.control != asked {
		return nil, nil
	}
	t.resume = s.seat.Reports.Suspend(keys.pass)
	t.update(keys.pass)
	return t, nil
}

func (t *focusTracker) ask(ctx context.Context, window desktop.Window) string {
	element, err := desktop.FocusedElement(ctx, t.seat.Reports.Access, window)
	if err != nil || element.Role == desktop.RoleCell { // a sheet reports itself, and not its cell
		return unknownControl
	}
	return element.Ref
}

// update must come after the window has handled its keys.
func (t *focusTracker) update(ctx context.Context) {
	if asked := t.ask(ctx, t.window); ctx.Err() == nil {
		t.seat.controls.replace(t.window.PID, t.control, asked)
		t.control = asked
	}
}

// end resumes the reports, and makes up for those that were missed. That goes on in the background if ctx ends.
func (t *focusTracker) end(ctx context.Context) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		t.resume()
		asking, cancel := context.WithTimeout(context.Background(), askLimit)
		defer cancel()
		focus, _ := t.seat.desk.Focused() // with none, there is nothing to ask
		window, err := t.seat.desk.Describe(focus)
		if err != nil {
			return
		}
		// The window that was typed into will report its control when it gets the focus back.
		was := t.seat.controls.now()[window.PID]
		t.seat.controls.replace(window.PID, was, t.ask(asking, window))
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}
