//go:build !linux

package intake

// TerminalsOf finds none on this system.
func TerminalsOf(int) []Terminal { return nil }

// TerminalDevice finds none on this system.
func TerminalDevice(int) string { return "" }

// Now is not known on this system.
func Now() Uptime { return 0 }

// Ancestors are not known on this system.
func Ancestors(int) []int { return nil }

// OriginOf is not known on this system.
func OriginOf(int, Uptime) (Origin, bool) { return Origin{}, false }
