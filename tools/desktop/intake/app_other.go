//go:build !linux

package intake

// Follow sees nothing of an application on this system.
func Follow(int) App { return unknown{} }
