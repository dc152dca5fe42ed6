//go:build !linux

package proc

import "net/netip"

// IsTreesClient is false: only Linux shows who holds a connection as a file.
func IsTreesClient(_, _ netip.AddrPort) bool { return false }
