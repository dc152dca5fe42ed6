//go:build linux

package wayland

import (
	"cmp"
	"os"
	"path/filepath"
)

// DataHome is where a desktop looks for the person's own extensions and entries.
func DataHome() string {
	return cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "share"))
}
