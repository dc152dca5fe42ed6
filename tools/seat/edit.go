package seat

import (
	"context"
	"errors"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// pasteWait is how long an application gets to ask for the text that it was told to paste.
const pasteWait = 5 * time.Second

var errFocusLost = errors.New("the window lost the focus")

// Edit changes a control of the focused window by another route than the keyboard, under all the rules for keys.
// change is called again after an interruption, and must return when its context ends.
func (s *Session) Edit(ctx context.Context, window desktop.WindowID, change func(context.Context) error) error {
	return s.perform(ctx, action{findTarget: s.keyTargetIn(window), send: func(pass *control.Pass, _ *actionTarget) error {
		if err := s.checkFocusedApp(); err != nil {
			return err
		}
		return pass.Send(func() error { return change(pass) })
	}})
}

func (s *Session) keyTargetIn(window desktop.WindowID) func(context.Context) (*actionTarget, error) {
	return func(ctx context.Context) (*actionTarget, error) {
		target, err := s.keyTarget(ctx)
		if err == nil && target.focus != window {
			err = errFocusLost
		}
		return target, err
	}
}

// Paste pastes text into the focused window, and then gives the clipboard back. An application may fetch the text several
// times, so awaitArrival must wait until it shows. Paste fails with errors.ErrUnsupported where the clipboard cannot be lent.
func (s *Session) Paste(ctx context.Context, window desktop.WindowID, text string, awaitArrival func(context.Context) error) error {
	lender, ok := s.desk.(desktop.Lender)
	pid := processOf(s.desk, window)
	if !ok || pid == 0 {
		return errors.ErrUnsupported
	}
	pressed := false
	return s.perform(ctx, action{findTarget: s.keyTargetIn(window), send: func(pass *control.Pass, _ *actionTarget) error {
		if pressed {
			return nil
		}
		var loan desktop.Loan
		err := pass.Send(func() (err error) {
			loan, err = lender.LendClipboard(pass, text, pid)
			return err
		})
		if err != nil {
			return err
		}
		keys := s.keyboard(pass, window)
		err = inOrder(
			func() error { return keys.pacer.catchUp(0) }, // so that it knows of the clipboard's new owner
			keys.pace,
			s.checkFocusedApp,
			keys.checkFocus,
			func() error { return keys.hold([]desktop.Key{desktop.Ctrl, 'v'}, func() { pressed = true }) },
			keys.finish,
			func() error { return awaitTaken(pass, loan) },
			func() error { return keys.pacer.catchUp(0) },
			func() error { return awaitArrival(pass) },
		)
		if err != nil && pressed {
			go s.endLoanLater(loan, window, pid)
		} else {
			loan.End()
		}
		return err
	}})
}

// awaitTaken also returns nil for an application that does not paste.
func awaitTaken(ctx context.Context, loan desktop.Loan) error {
	select {
	case <-loan.Taken():
	case <-time.After(pasteWait):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// endLoanLater lets a paste that is under way finish, as it would otherwise take the person's own clipboard.
func (s *Session) endLoanLater(loan desktop.Loan, window desktop.WindowID, pid int) {
	defer loan.End()
	_ = awaitTaken(context.Background(), loan) // that context never ends
	// If the window stays busy, the person's clipboard matters more.
	_ = catchUp(context.Background(), s.desk, window, intake.Follow(pid), restoreWait, remapPause)
}
