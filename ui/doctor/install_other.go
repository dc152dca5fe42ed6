//go:build !linux

package doctor

import (
	"context"

	"reins/ui/client"
	"reins/ui/wire"
)

// installDesktopSupport is for GNOME and KDE alone.
func (*report) installDesktopSupport(_ context.Context, _ *client.Client, status wire.Status) wire.Status {
	return status
}
