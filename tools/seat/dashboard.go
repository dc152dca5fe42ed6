package seat

import (
	"context"
	"errors"
	"strings"

	"reins/tools/desktop"
)

// dashboardTitle is in the title of every page of the dashboard, and so in that of a browser's window that shows one.
const dashboardTitle = "reins dashboard"

var errDashboard = errors.New("the keys would go to reins's own dashboard: give another window the focus, or open a new tab with ctrl+t")

// ShowsDashboard reports whether a window is a browser's with the dashboard in front.
func ShowsDashboard(window desktop.Window) bool {
	return strings.Contains(window.Title, dashboardTitle)
}

// refuseDashboard fails if keys for a window would go to the dashboard.
func (s *Session) refuseDashboard(ctx context.Context, id desktop.WindowID) error {
	// After a chord that opens a tab, the title takes a moment to change.
	left, err := poll(ctx, repaintWait, func() (bool, error) {
		window, _ := s.desk.Describe(id) // a closed window has no title
		return !ShowsDashboard(window), nil
	})
	if err == nil && !left {
		return errDashboard
	}
	return err
}
