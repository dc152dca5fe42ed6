package desks

import (
	"context"
	"image"

	"reins/control"
	"reins/tools/desktop/atspi"
	"reins/tools/private"
	"reins/tools/seat"
)

// Private starts a desktop for one run.
func (d *Desks) Private(ctx context.Context, size image.Point) (Desk, error) {
	started, err := private.Start(ctx, private.Options{Size: size, Dir: d.options.privateDir(), Environ: d.options.Environ(), Watchdog: d.options.Watchdog})
	if err != nil {
		return Desk{}, err
	}
	// A crash ends the whole desktop, so no key can stay held on it.
	unwitnessed := func(control.Ledger) error { return nil }
	access := atspi.NewReader(started.Environ)
	return Desk{
		Seat: seat.New("private", started.Display, unwitnessed), Access: access, Environ: append(started.Environ, atspi.Variables...),
		Tree: started.Tree, Close: func() error { access.Close(); return started.Close() },
	}, nil
}
