//go:build !linux

package sandbox

import (
	"context"
	"errors"

	"reins/control/proc"
)

var errNotLinux = errors.New("a sandbox needs Linux: run the task there, or without a sandbox")

// Sandbox never exists on this system.
type Sandbox struct{ proc.World }

// Check always fails.
func Check(...string) error { return errNotLinux }

// Start always fails.
func Start(context.Context, Spec) (*Sandbox, error) { return nil, errNotLinux }

// FindForeign is never called.
func FindForeign(string) string { return "" }

// Environ is never called.
func (*Sandbox) Environ() []string { return nil }

// Ended is never called.
func (*Sandbox) Ended() <-chan struct{} { return nil }

// Strays is never called.
func (*Sandbox) Strays() []string { return nil }

// Close is never called.
func (*Sandbox) Close() {}
