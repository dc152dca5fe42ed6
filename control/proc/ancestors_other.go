//go:build !linux

package proc

import "iter"

// AncestorEnvirons yields nothing: only Linux shows another process's environment as a file.
func AncestorEnvirons() iter.Seq[[]string] { return func(func([]string) bool) {} }
