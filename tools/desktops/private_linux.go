package desktops

import (
	"context"
	"slices"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/tools"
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
	options := private.Options{
		World: proc.Host, Dir: d.options.privateDir(), Temp: private.HostTemp,
		Profile: tools.KeptProfileFolder(d.options.Home, want.Profile), Environ: d.options.Environ(),
	}
	if want.Sandbox != nil {
		sandbox := want.Sandbox()
		temp := sandbox.World.TempDir()
		options = private.Options{World: sandbox.World, Dir: temp, Temp: temp, Profile: sandbox.Profile, Environ: slices.Clone(sandbox.Environ)}
	}
	options.Size, options.Watchdog, options.Environ = want.Size, d.options.Watchdog, append(options.Environ, login.PrivateVariable+"=1")
	started, err := private.Start(ctx, options)
	if err != nil {
		return Desk{}, err
	}
	// A crash ends the whole desktop, so no key can stay held on it.
	unwitnessed := func(control.Ledger) error { return nil }
	access := atspi.NewReaderOn(started.Machine, started.Environ)
	place := seat.New("private", started.Display, unwitnessed)
	place.Access = access
	return Desk{
		Seat: place, Access: access, Environ: append(started.Environ, atspi.Variables...),
		Tree: started.Tree, Programs: started, Close: func() error { access.Close(); return started.Close() },
	}, nil
}

// armPromptly does not leave it to the next retry, as a task is about to start.
func (d *System) armPromptly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, armWait)
	defer cancel()
	_, _ = control.Abandonable(ctx, d.Person) // a machine with no screen will do
}
