package private

import (
	"fmt"
	"strings"
)

// Unfinished is what was still there when the wait for a desktop's programs ended.
type Unfinished struct {
	// Windows would not close.
	Windows []string
	// Programs were still running, in a terminal or with no window.
	Programs []string
}

// String is empty if everything finished.
func (u Unfinished) String() string {
	var parts []string
	if len(u.Windows) > 0 {
		parts = append(parts, list(u.Windows)+" would not close")
	}
	if len(u.Programs) > 0 {
		parts = append(parts, list(u.Programs)+" had not finished")
	}
	return strings.Join(parts, ", and ")
}

func list(names []string) string {
	const maxNamed = 10
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return strings.Join(names, ", ")
}
