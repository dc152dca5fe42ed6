package hitl

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"reins/control/userpath"
)

// Reach is what a grant of a path includes: all at or below it, except that a
// grant of the home folder, or above, leaves out the home's hidden entries.
// Those hold keys, and settings that start programs.
type Reach struct {
	granted string
	home    fs.FileInfo // nil unless the grant holds the home folder
	hidden  []string    // the home's hidden entries
	linked  []string    // where the home's hidden links lead
}

// ReachOf looks at the disk once. The path must be full, with its links followed.
func ReachOf(granted string) Reach {
	reach := Reach{granted: granted}
	home := userpath.Real("", "~")
	if !userpath.Within(home, granted) {
		return reach
	}
	reach.home, _ = os.Stat(home) // a home that is not there has no entries
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if !isHidden(entry.Name()) {
			continue
		}
		reach.hidden = append(reach.hidden, filepath.Join(home, entry.Name()))
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		// A link to the home itself, or above, would otherwise leave nothing to grant.
		if target := userpath.Real(home, entry.Name()); !userpath.Within(home, target) {
			reach.linked = append(reach.linked, target)
		}
	}
	return reach
}

// HoldsHome reports whether the grant is of the home folder, or above.
func (r Reach) HoldsHome() bool { return r.home != nil }

// Includes reports whether the grant reaches a full path whose links have been followed.
func (r Reach) Includes(path string) bool {
	if !userpath.Within(path, r.granted) || slices.ContainsFunc(r.linked, func(target string) bool { return userpath.Within(path, target) }) {
		return false
	}
	for ; r.HoldsHome() && path != filepath.Dir(path); path = filepath.Dir(path) {
		if !isHidden(filepath.Base(path)) {
			continue
		}
		// Names are not compared, as the disk may ignore letter case.
		if folder, err := os.Stat(filepath.Dir(path)); err == nil && os.SameFile(folder, r.home) {
			return false
		}
	}
	return true
}

// isHidden also knows the folders in which macOS and Windows keep settings out of sight.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") ||
		runtime.GOOS == "darwin" && strings.EqualFold(name, "Library") ||
		runtime.GOOS == "windows" && strings.EqualFold(name, "AppData")
}
