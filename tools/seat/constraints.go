package seat

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"reins/tools/desktop"
)

// ErrLayout refuses a point that was chosen on other monitors than there are now.
var ErrLayout = errors.New("the screen's size or its monitors have changed: take a new screenshot")

// Constraints are the conditions under which an action was planned and approved. They are checked again as it is sent.
type Constraints struct {
	// Apps, in lower case, are the only applications that may get input; nil means all.
	Apps []string
	// Layout is that of the screen on which the points were chosen; 0 if there are none.
	Layout uint64
	// Scripted says that the planner does not see what it is shown, so a screenshot does not change which window its keys are meant for.
	Scripted bool
	// MayReachDashboard allows keys although the dashboard has the focus. It is for shortcuts that leave the page.
	MayReachDashboard bool
	// KeysTo, unless it is NoWindow, is the only window that may get keys.
	KeysTo desktop.WindowID
	// PressAfter, if not nil, holds back the press of a button until it is closed. The ring shows meanwhile.
	PressAfter <-chan struct{}
	// StillWanted, if not nil, is asked before an action begins and after each interruption. Its error ends the action.
	StillWanted func() error
}

// SetConstraints sets the constraints for the next actions.
func (s *Session) SetConstraints(constraints Constraints) {
	s.update(func() { s.constraints = constraints })
}

// Constrain changes the constraints until they are next set.
func (s *Session) Constrain(change func(*Constraints)) { s.update(func() { change(&s.constraints) }) }

func (s *Session) currentConstraints() (constraints Constraints) {
	s.update(func() { constraints = s.constraints })
	return constraints
}

func (s *Session) checkLayout() error {
	if chosen := s.currentConstraints().Layout; chosen != 0 && chosen != s.desk.Layout() {
		return ErrLayout
	}
	return nil
}

// checkApp fails if the window that find returns may not get input.
func (s *Session) checkApp(find func() (desktop.WindowID, error)) error {
	apps := s.currentConstraints().Apps
	if apps == nil {
		return nil
	}
	id, err := find()
	if err != nil {
		return err
	}
	// A window that has closed, like the bare desktop, belongs to no application.
	if window, _ := s.desk.Describe(id); !slices.Contains(apps, strings.ToLower(window.App)) {
		return fmt.Errorf("input is allowed for %s only, and this would have gone elsewhere", strings.Join(apps, " and "))
	}
	return nil
}

func (s *Session) checkAppAt(point image.Point) error {
	return s.checkApp(func() (desktop.WindowID, error) { return s.desk.At(point) })
}

func (s *Session) checkFocusedApp() error { return s.checkApp(s.desk.Focused) }
