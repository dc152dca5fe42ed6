package seat

import (
	"fmt"
	"slices"

	"reins/tools/desktop"
)

// sighting is the windows that were open when the planner was last shown the desktop.
type sighting struct {
	windows []desktop.Window
	// after is the last action before that; nil if there was none.
	after *settling
}

func (s *Session) noteSighting() {
	if windows, err := s.desk.List(); err == nil {
		s.sighting.Store(&sighting{windows: windows, after: s.lastAction.Load()})
	}
}

// RefuseUnseenDialog fails for a dialog that has opened by itself since the planner last looked.
// A point that was chosen in that picture was meant for what the dialog now covers.
func (s *Session) RefuseUnseenDialog(window desktop.Window) error {
	seen := s.sighting.Load()
	if seen == nil || seen.after != s.lastAction.Load() || window.Kind != desktop.Dialog {
		return nil
	}
	if slices.ContainsFunc(seen.windows, func(w desktop.Window) bool { return w.ID == window.ID && !w.Hidden }) {
		return nil
	}
	return coveredError(fmt.Sprintf("the dialog %q has opened over that point since the last picture", window.Title))
}
