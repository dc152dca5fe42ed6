package fleetinfo

import (
	"errors"

	"reins/control/latch"
	"reins/store/config"
)

// SentLatch is set while jobs that the home sent to the fleet may be live.
func SentLatch(home config.Home) *latch.Latch { return latch.Open(home.Path("fleet-sent")) }

// StoppingLatch is set while a stop of those jobs has not reached the server.
func StoppingLatch(home config.Home) *latch.Latch { return latch.Open(home.Path("fleet-stopping")) }

// SuspendedLatch is set while the home's worker takes no jobs.
func SuspendedLatch(home config.Home) *latch.Latch { return latch.Open(home.Path("fleet-suspended")) }

// StopAtNextStart is the stop of everything for a home whose daemon is not running.
// It reports whether jobs that the home sent to the fleet may be live until then.
func StopAtNextStart(home config.Home) (live bool, err error) {
	if !SentLatch(home).IsSet() {
		return false, nil
	}
	stopping, suspended := StoppingLatch(home), SuspendedLatch(home)
	stopping.Set()
	suspended.Set()
	return true, errors.Join(stopping.Save(), suspended.Save())
}
