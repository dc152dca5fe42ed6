//go:build !linux

package desks

import (
	"context"
	"image"

	"reins/tools/private"
)

// Private says why there is none.
func (*Desks) Private(context.Context, image.Point) (Desk, error) { return Desk{}, private.Check() }
