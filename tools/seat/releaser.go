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
	// remapPause is the wait before a remap, for a window that cannot confirm that it has read its keys.
	remapPause = 50 * time.Millisecond
)

// releaser undoes a ledger on a desktop. It is the gate's control.Releaser.
type releaser struct {
	desk    desktop.Desktop
	witness func(control.Ledger) error
}

// Undo lets go of all in a ledger that a crashed process left behind.
func Undo(desk desktop.Desktop, ledger control.Ledger) error {
	r := releaser{desk: desk}
	return errors.Join(r.Release(ledger), r.Restore(ledger))
}

func (r releaser) Release(ledger control.Ledger) (err error) {
	if len(ledger.Buttons) > 0 {
		// Back to where the drag began, or the release would drop the thing elsewhere.
		err = r.desk.Move(ledger.Origin)
	}
	for _, button := range slices.Backward(ledger.Buttons) {
		err = errors.Join(err, r.desk.Button(button, false))
	}
	for _, code := range slices.Backward(ledger.Keys) {
		err = errors.Join(err, r.desk.Key(code, false))
	}
	err = errors.Join(err, r.desk.HideRing())
	if err != nil {
		return err
	}
	return r.desk.Sync()
}

func (r releaser) Restore(ledger control.Ledger) error {
	if ledger.Keyboard == nil {
		return nil
	}
	if ledger.Reader != 0 {
		// If the window stays busy, the person's keymap matters more than its last characters.
		reader := desktop.WindowID(ledger.Reader)
		app := intake.FollowThrough(processOf(r.desk, reader), inputMethodOf(r.desk))
		_ = catchUp(context.Background(), r.desk, reader, app, restoreWait, remapPause)
	}
	return r.desk.RestoreKeyboard(ledger.Keyboard)
}

func (r releaser) Witness(ledger control.Ledger) error { return r.witness(ledger) }

func (r releaser) Gone() <-chan struct{} { return r.desk.Gone() }
