package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"reins/store/config"
)

const runKey = `Software\Microsoft\Windows\CurrentVersion\Run`

// Autostart returns the registry value that starts reins at login, or "" if there is none.
func Autostart() string {
	key, err := registry.OpenKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	if _, _, err := key.GetStringValue("reins"); err != nil {
		return ""
	}
	return `HKCU\` + runKey + `\reins`
}

// SetAutostart has the daemon for home start at login, or no longer.
func SetAutostart(home config.Home, on bool) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	if !on {
		if err := key.DeleteValue("reins"); !errors.Is(err, registry.ErrNotExist) {
			return err
		}
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Windows opens a console for reins.exe before it can say that it needs none.
	quiet := filepath.Join(filepath.Dir(self), "reinsw.exe")
	if _, err := os.Stat(quiet); err != nil {
		return fmt.Errorf("put reinsw.exe, which opens no console, beside reins.exe: %w", err)
	}
	return key.SetStringValue("reins", windows.ComposeCommandLine([]string{quiet, "serve", "--home", string(home)}))
}
