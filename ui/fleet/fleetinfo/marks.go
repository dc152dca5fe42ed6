package fleetinfo

import (
	"errors"
	"io/fs"
	"os"

	"reins/store/config"
)

// These files in the home carry the member's state over a restart. Each says yes by existing.
const (
	SentFile      = "fleet-sent"
	StoppingFile  = "fleet-stopping"
	SuspendedFile = "fleet-suspended"
)

// HasMark reports whether the home has one of those files.
func HasMark(home config.Home, name string) bool {
	_, err := os.Stat(home.Path(name))
	return err == nil
}

// SetMark creates or removes one of those files.
func SetMark(home config.Home, name string, set bool) error {
	if set {
		return os.WriteFile(home.Path(name), nil, 0o600)
	}
	if err := os.Remove(home.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// StopAtNextStart is the stop of everything for a home whose daemon is not running.
// It reports whether jobs that the home sent to the fleet may be live until then.
func StopAtNextStart(home config.Home) (live bool, err error) {
	if !HasMark(home, SentFile) {
		return false, nil
	}
	return true, errors.Join(SetMark(home, StoppingFile, true), SetMark(home, SuspendedFile, true))
}
