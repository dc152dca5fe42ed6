package desktops

import (
	"context"
	"path/filepath"
	"time"

	"reins/control"
	"reins/tools/desktop/atspi"
	"reins/tools/desktops/login"
	"reins/tools/private"
	"reins/tools/seat"
)

// armWait keeps a frozen desktop from holding up a private one.
const armWait = time.Second

func removeLeftovers(dir string) error { return private.RemoveLeftovers(dir) }

// Private starts a desktop for one run, with the kept profile of that name if it is not empty.
func (d *System) Private(ctx context.Context, want Want) (Desk, error) {
	d.armPromptly(ctx)
	environ := append(d.options.Environ(), login.PrivateVariable+"=1")
	options := private.Options{Size: want.Size, Dir: d.options.privateDir(), Environ: environ, Watchdog: d.options.Watchdog}
	if want.Profile != "" {
		options.Profile = filepath.Join(d.options.Home, "profiles", want.Profile)
	}
	started, err := private.Start(ctx, options)
	if err != nil {
		return Desk{}, err
	}
	// A crash ends the whole desktop, so no key can stay held on it.
	unwitnessed := func(control.Ledger) error { return nil }
	access := atspi.NewReader(started.Environ)
	return Desk{
		Seat: seat.New("private", started.Display, unwitnessed), Access: access, Environ: append(started.Environ, atspi.Variables...),
		Tree: started.Tree, Programs: started, Close: func() error { access.Close(); return started.Close() },
	}, nil
}

// armPromptly does not leave it to the next retry, as a task is about to start.
func (d *System) armPromptly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, armWait)
	defer cancel()
	_, _ = control.Abandonable(ctx, d.Person) // a machine with no screen will do
}
