package doctor

import (
	"context"
	"strings"

	"reins/tools/desktop/wayland/gnome"
)

// extension installs what GNOME needs, if that is the desktop's problem.
func (r *report) extension(ctx context.Context, desktopProblem string) {
	if strings.Contains(desktopProblem, gnome.ErrNoExtension.Error()) {
		r.add("GNOME's extension", "installed: log out and in, and run `reins doctor --fix` again", text(gnome.Install(ctx)), Lacking)
	}
}
