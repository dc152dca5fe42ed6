package desktops

import (
	"errors"
	"net"
	"time"

	"reins/tools/desktop"
)

const (
	// retryAbsent spaces out attempts while nothing listens, each of which is one failed system call.
	retryAbsent = 400 * time.Millisecond
	// maxRetryRefused is how far that grows for a desktop that answers, and will not have reins.
	maxRetryRefused = 4 * time.Second
)

// stayConnected arms the chords again whenever the person's desktop comes back. err is that of the first attempt.
// Connecting asks for no permission, so it raises no dialog on Wayland.
func (d *System) stayConnected(err error) {
	for delay := retryAbsent; ; {
		if person := d.PersonSeat(); person != nil {
			err = nil
			select {
			case <-person.Desktop().Gone():
			case <-d.closing:
			}
		}
		select {
		case <-time.After(delay):
		case <-d.closing:
			return
		}
		// Should that other reins crash, its watchdog needs the desktop to let go of the keys. Only a request takes it over.
		if errors.Is(err, desktop.ErrTaken) {
			continue
		}
		_, err = d.Person()
		failure, _ := errors.AsType[*net.OpError](err)
		if err == nil || errors.Is(err, errNoDisplay) || failure != nil && failure.Op == "dial" {
			delay = retryAbsent
		} else {
			delay = min(2*delay, maxRetryRefused)
		}
	}
}
