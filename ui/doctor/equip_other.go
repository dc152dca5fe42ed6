//go:build !linux

package doctor

import (
	"context"

	"reins/ui/api"
	"reins/ui/client"
)

// equip is for GNOME and KDE alone.
func (*report) equip(_ context.Context, _ *client.Client, status api.Status) api.Status {
	return status
}
