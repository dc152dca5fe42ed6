//go:build !linux

package desktops

import (
	"context"
	"image"

	"reins/tools/private"
)

func removeLeftovers(string) error { return nil }

// Private says why there is none.
func (*System) Private(context.Context, image.Point, string) (Desk, error) {
	return Desk{}, private.Check()
}
