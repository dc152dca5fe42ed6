package desktops

import (
	"fmt"

	"reins/tools/desktops/login"
)

// Offer tells the daemon of a login session. It moves there if it has no desktop, and otherwise stays where it is: the
// chords, the tasks and the programs that they start are always on one desktop. It never moves to a private desktop,
// or to a display that comes and goes with an SSH connection.
func (d *System) Offer(session login.Session) {
	if d.options.StandIn != nil || session.IsPrivate() || !d.enter(session) {
		return
	}
	before := d.PersonSeat()
	_, _ = d.Person() // arms the chords; the next task tells of a failure
	// A new connection has told of itself.
	if d.PersonSeat() == before {
		d.noteChange()
	}
}

// enter makes session the daemon's own if it is of more use than the present one, and reports whether it did.
func (d *System) enter(session login.Session) bool {
	// The first look takes no lock, which a frozen display could hold for seconds.
	if !d.wants(session) {
		return false
	}
	d.connecting.Lock()
	defer d.connecting.Unlock()
	if !d.wants(session) {
		return false
	}
	session.Enter()
	d.sessionSeat.Store(d.PersonSeat())
	d.access = newAccess(d.options.Environ()) // a run may still be using the last one, which ends with its bus
	return true
}

func (d *System) wants(offered login.Session) bool {
	own := login.Current()
	switch {
	case offered.SameLogin(own):
		return false
	case d.PersonSeat() == nil:
		return offered.Display().Listens()
	default:
		// A new login often gets the display of the last one, and a crontab often names nothing but the display.
		return offered.Display() == own.Display() && offered.HasBus() && (d.sessionSeat.Load() != d.person.Load() || !own.HasBus())
	}
}

// Changed receives when the daemon has entered another session, or has connected to its desktop anew.
func (d *System) Changed() <-chan struct{} { return d.changed }

func (d *System) noteChange() {
	select {
	case d.changed <- struct{}{}:
	default: // the last change has not been heard of yet
	}
}

// CheckSameDesktop refuses the person's desktop to a command that was typed on another,
// whose person would neither see the task nor be able to stop it with a chord.
func CheckSameDesktop(from login.Display) error {
	own := login.Current().Display()
	if from.Shares(own) || !from.IsRemote() && !from.Listens() {
		return nil
	}
	return fmt.Errorf("this was started on the display %s, but reins works %s, and its stop chord is armed there: "+
		"run `reins quit` to move it here, give this display a REINS_HOME of its own, or set DISPLAY and WAYLAND_DISPLAY empty to work %[2]s from here", from, own)
}
