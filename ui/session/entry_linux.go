package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"reins/tools/desktop/wayland"
)

// WriteHiddenEntry makes this program known to the desktop, with more lines, and keeps it out of the menus.
func WriteHiddenEntry(lines string) (path string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path = filepath.Join(wayland.DataHome(), "applications", "reins-permissions.desktop")
	entry := fmt.Appendf(nil, "[Desktop Entry]\nType=Application\nName=reins\nNoDisplay=true\nExec=%s\n%s", execWord(self), lines)
	// KDE notices only a change of the folder, so the file is made anew.
	return path, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path), os.WriteFile(path, entry, 0o600))
}
