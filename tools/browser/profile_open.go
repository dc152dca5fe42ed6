package browser

import (
	"path/filepath"

	"github.com/gofrs/flock"
)

// HasOpen reports whether a task's browser is using the kept profile in a folder.
func HasOpen(profile string) bool {
	lock := flock.New(filepath.Join(profile, "browser", "reins.lock"))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
