package egress

import (
	"net/netip"
	"testing"
)

func TestWhichAddressesArePublic(t *testing.T) {
	for address, want := range map[string]bool{
		"203.0.113.7": true, "64:ff9b::203.0.113.7": true,
		"10.0.0.1": false, "100.64.0.1": false, "::ffff:127.0.0.1": false, "64:ff9b::10.0.0.1": false, "fe80::1%eth0": false,
	} {
		if isPublic(netip.MustParseAddr(address)) != want {
			t.Errorf("for %s, want %t", address, want)
		}
	}
}
