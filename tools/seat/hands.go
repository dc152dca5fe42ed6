package seat

import (
	"context"
	"errors"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	// restoreWait is how long a stop keeps remapped keys for a slow application.
	restoreWait = 5 * time.Second
	// remapPause stands in for an answer from a window that gives none.
	remapPause = 50 * time.Millisecond
)

// hands is a control.Releaser.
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
		reader := desktop.WindowID(ledger.Reader)
		_ = catchUp(context.Background(), h.desk, reader, intake.Follow(processOf(h.desk, reader)), restoreWait, remapPause)
	}
	return h.desk.RestoreKeyboard(ledger.Keyboard)
}

func (h hands) Witness(ledger control.Ledger) error { return h.witness(ledger) }

func (h hands) Gone() <-chan struct{} { return h.desk.Gone() }
