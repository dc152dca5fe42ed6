package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"reins/store/config"
)

// AutostartPath is the file that starts reins at login, if it is there.
func AutostartPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "autostart", "reins.desktop"), err
}

// SetAutostart has the daemon for home start at login, or no longer.
func SetAutostart(home config.Home, on bool) error {
	path, err := AutostartPath()
	if err != nil {
		return err
	}
	if !on {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return config.WriteFile(path, fmt.Appendf(nil,
		"[Desktop Entry]\nType=Application\nName=reins\nComment=The tray icon and the stop chord\nExec=env %s %s serve\nTerminal=false\n",
		execWord("REINS_HOME="+string(home)), execWord(self)))
}

// execWord quotes an argument, and then escapes it again as a desktop entry's string.
func execWord(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`, "\n", `\n`).Replace(word) + `"`
}
