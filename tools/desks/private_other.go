//go:build !linux

package desks

import (
	"context"
	"image"

	"reins/tools/private"
)

func removeLeftovers(string) error { return nil }

// Private says why there is none.
func (*Desks) Private(context.Context, image.Point, string) (Desk, error) {
	return Desk{}, private.Check()
}
