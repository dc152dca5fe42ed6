package loop

import (
	"context"

	"reins/control"
	"reins/tools/picture"
)

// Snapshot returns the settled screen, for comparing. It is empty while the run has no desktop.
// It shares its memory with an earlier one where the two are alike.
func (w *Workspace) Snapshot(ctx context.Context, earlier picture.Snapshot) (picture.Snapshot, error) {
	session := w.heldSession()
	if session == nil {
		return picture.Snapshot{}, nil
	}
	return control.Abandonable(ctx, func() (snapshot picture.Snapshot, err error) {
		if err := session.Quiet(ctx); err != nil {
			return snapshot, err
		}
		screen, snapshot := session.Desktop(), earlier
		err = screen.Capture(screen.Bounds(), snapshot.Take)
		return snapshot, err
	})
}
