//go:build !linux

package doctor

import (
	"context"

	"reins/ui/client"
	"reins/ui/wire"
)

// equip is for GNOME and KDE alone.
func (*report) equip(_ context.Context, _ *client.Client, status wire.Status) wire.Status {
	return status
}
