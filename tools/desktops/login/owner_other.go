//go:build !linux

package login

// MayBeOwn is false, as only Linux has displays to choose from.
func (Display) MayBeOwn() bool { return false }
