//go:build !linux

package target

import (
	"context"
	"errors"
)

// Show fails, as only Linux has private desktops.
func Show(context.Context, string) error { return errors.ErrUnsupported }
