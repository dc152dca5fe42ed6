//go:build unix

package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"reins/store/config"
)

// Autostart returns the file that starts reins at login, or "" if there is none.
func Autostart() string {
	path, _ := autostartPath() // without one there is no file either
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// SetAutostart has the daemon for home start at login, or no longer.
func SetAutostart(home config.Home, on bool) error {
	path, err := autostartPath()
	if err != nil {
		return err
	}
	if !on {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return removeAutostartProgram()
	}
	self, err := autostartProgram()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return config.WriteFile(path, autostartFile(home, self))
}
