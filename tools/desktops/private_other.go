//go:build !linux

package desktops

import (
	"context"

	"reins/tools/private"
)

func removeLeftovers(string) error { return nil }

// Private says why there is none.
func (*System) Private(context.Context, Want) (Desk, error) {
	return Desk{}, private.Check()
}
