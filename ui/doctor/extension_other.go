//go:build !linux

package doctor

import "context"

// extension is for GNOME alone.
func (*report) extension(context.Context, string) {}
