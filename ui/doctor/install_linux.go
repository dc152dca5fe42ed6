package doctor

import (
	"context"
	"strings"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/tools/desktop/wayland/gnome"
	"reins/tools/desktop/wayland/kde"
	"reins/ui/client"
	"reins/ui/session"
	"reins/ui/wire"
)

// installDesktopSupport installs what GNOME or KDE needs, if that is the desktop's problem, and returns how things then stand.
func (r *report) installDesktopSupport(ctx context.Context, c *client.Client, status wire.Status) wire.Status {
	lacks := func(what error) bool { return strings.Contains(status.DesktopProblem, what.Error()) }
	if lacks(gnome.ErrNoExtension) {
		r.add("GNOME's extension", "installed: "+gnome.NewLogin+", and run `reins doctor --fix` again", errorText(gnome.Install(ctx, proc.Output)), Lacking)
	}
	if lacks(kde.ErrNoEntry) {
		path, err := session.WriteHiddenEntry(kde.Permissions)
		r.add("KDE's desktop entry", "written to "+path, errorText(err), Lacking)
		// KDE looks for new entries at most every 1.5 s.
		for try := 0; try < 25 && err == nil && lacks(kde.ErrNoEntry) && control.Sleep(ctx, 200*time.Millisecond) == nil; try++ {
			if fresh, err := c.Status(ctx); err == nil {
				status = fresh
			}
		}
	}
	return status
}
