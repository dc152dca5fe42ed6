package seat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

const (
	// restoreWait is how long a stop keeps remapped keys for a slow application.
	restoreWait = 5 * time.Second
	// remapPause stands in for an answer from a window that gives none.
	remapPause = 50 * time.Millisecond
)

// hands is a control.Hands.
type hands struct {
	desk    desktop.Desktop
	witness func(control.Ledger) error
}

// Undo lets go of all in a ledger that a crashed process left behind.
func Undo(desk desktop.Desktop, ledger control.Ledger) error {
	h := hands{desk: desk}
	return errors.Join(h.Release(ledger), h.Restore(ledger))
}

func (h hands) Release(ledger control.Ledger) (err error) {
	if len(ledger.Buttons) > 0 {
		// Back to where the drag began, or the release would drop the thing elsewhere.
		err = h.desk.Move(ledger.Origin)
	}
	for _, button := range slices.Backward(ledger.Buttons) {
		err = errors.Join(err, h.desk.Button(button, false))
	}
	for _, code := range slices.Backward(ledger.Keys) {
		err = errors.Join(err, h.desk.Key(code, false))
	}
	if err = errors.Join(err, h.desk.HideRing()); err != nil {
		return err
	}
	return h.desk.Sync()
}

func (h hands) Restore(ledger control.Ledger) error {
	if ledger.Keyboard == nil {
		return nil
	}
	if ledger.Reader != 0 {
		// If it stays busy, the person's keymap matters more than its last characters.
		_ = catchUp(context.Background(), h.desk, desktop.WindowID(ledger.Reader), restoreWait, remapPause)
	}
	return h.desk.RestoreKeyboard(ledger.Keyboard)
}

func (h hands) Witness(ledger control.Ledger) error { return h.witness(ledger) }

func (h hands) Gone() <-chan struct{} { return h.desk.Gone() }

// catchUp waits up to limit for a window to read what it was sent, or for
// pause if the window cannot tell.
func catchUp(ctx context.Context, desk desktop.Desktop, window desktop.WindowID, limit, pause time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the window has not responded for %s", limit))
	defer cancel()
	told, err := desk.CatchUp(ctx, window)
	if told || err != nil {
		return err
	}
	return control.Sleep(ctx, pause)
}
