package seat

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"reins/control"
)

// maxControls bounds the map, whose entries outlive their processes.
const maxControls = 256

// focusedControls is the control that last had the keyboard focus in each process.
// It knows only applications that report their focus on the accessibility bus.
type focusedControls struct {
	mu    sync.Mutex
	byPID map[int]string
}

// ControlFocused notes that a control of an application has received the keyboard focus.
func (s *Seat) ControlFocused(pid int, name string) {
	c := &s.controls
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byPID == nil || len(c.byPID) == maxControls {
		c.byPID = map[int]string{}
	}
	c.byPID[pid] = name
}

// replace notes an answer, unless a report has come since the question.
func (c *focusedControls) replace(pid int, was, name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byPID == nil {
		c.byPID = map[int]string{}
	}
	if c.byPID[pid] == was {
		c.byPID[pid] = name
	}
}

func (c *focusedControls) now() map[int]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.byPID)
}

// restoreControl fails if the keys would now go to another control of the target's window.
func (s *Session) restoreControl(ctx context.Context, target *actionTarget) error {
	window, err := s.desk.Describe(target.focus)
	was := target.controls[window.PID]
	if err != nil || was == "" {
		return s.desk.Sync()
	}
	// The application reports a change some time after it has made it.
	if err := control.Sleep(ctx, interruptionLag); err != nil {
		return err
	}
	same, err := poll(ctx, repaintWait, func() (bool, error) { return s.seat.controls.now()[window.PID] == was, nil })
	if err == nil && !same {
		err = fmt.Errorf("%w: another control of %q has the keyboard", ErrChanged, window.Title)
	}
	return err
}
