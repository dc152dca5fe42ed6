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

// awaitValidation must come before a key that may confirm what was typed into a window.
// typedAt is when the window had handled the text, or zero if it may not have yet.
func (s *Session) awaitValidation(ctx context.Context, id desktop.WindowID, typedAt time.Time) error {
	if window, _ := s.desk.Describe(id); window.Kind != desktop.Dialog {
		return nil
	}
	return s.inTurn(ctx, func() error {
		if typedAt.IsZero() {
			if err := s.work.awaitAnswer(ctx, id); err != nil {
				return err
			}
			typedAt = time.Now()
		}
		if err := control.Sleep(ctx, time.Until(typedAt.Add(validationWait))); err != nil {
			return err
		}
		return s.work.awaitAnswer(ctx, id)
	})
}

// awaitValidationOfLast is awaitValidation for a command that follows an action which typed.
func (s *Session) awaitValidationOfLast(ctx context.Context, id desktop.WindowID) error {
	last, _ := s.latest()
	if last == nil || last.kind != edit {
		return nil
	}
	var typedAt time.Time
	err := s.inTurn(ctx, func() error {
		typedAt = last.answeredAt
		return nil
	})
	if err != nil {
		return err
	}
	return s.awaitValidation(ctx, id, typedAt)
}
