package seat

import (
	"context"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

// validationWait is how long a dialog gets to check what was typed. GTK's file chooser enables its
// button only 150 ms after the last change to the name, and ignores Enter until then.
const validationWait = 200 * time.Millisecond

func isDialog(desk desktop.Desktop, id desktop.WindowID) bool {
	window, _ := desk.Describe(id) // there may be none
	return window.Kind == desktop.Dialog
}

// awaitValidation must come before a key that may confirm what was typed into a window.
// typed is the action that did so, or nil if that is the one under way.
func (s *Session) awaitValidation(ctx context.Context, window desktop.WindowID, typed *settling) error {
	if !isDialog(s.desk, window) {
		return nil
	}
	return s.inTurn(ctx, func() error {
		if err := s.work.awaitAnswer(ctx, window); err != nil {
			return err
		}
		left := validationWait
		if typed != nil && !typed.answeredAt.IsZero() {
			left -= time.Since(typed.answeredAt)
		}
		if err := control.Sleep(ctx, left); err != nil {
			return err
		}
		return s.work.awaitAnswer(ctx, window)
	})
}
