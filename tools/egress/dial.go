// Package egress is the one way by which a task's traffic leaves: it checks each address
// before it connects, for reins's own requests and, as a proxy, for a program's.
package egress

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"

	"reins/control/proc"
	"reins/hitl"
)

// notPublic are ranges that netip counts as global, though they lead to a local network or to IPv4.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("::/96"), netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("2002::/16"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(address) })
}

// Permit says whether a host and port, which are not public, may be reached.
type Permit func(ctx context.Context, scope hitl.Scope) error

// Resolve looks HOST:PORT up, and calls permit if any of its addresses is not public.
func Resolve(ctx context.Context, hostPort string, permit Permit) (addresses []string, err error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err == nil && slices.ContainsFunc(found, func(address netip.Addr) bool { return !isPublic(address) }) {
		err = permit(ctx, ScopeOf(hostPort))
	}
	for _, address := range found {
		addresses = append(addresses, net.JoinHostPort(address.Unmap().String(), port))
	}
	return addresses, err
}

// ScopeOf is the scope that allows one HOST:PORT.
func ScopeOf(hostPort string) hitl.Scope { return hitl.Net.Narrowed(strings.ToLower(hostPort)) }

// Dialer connects on behalf of a run.
type Dialer struct {
	// World is the run's. A server on the loopback address of a sandbox is the task's own, and needs no consent.
	World proc.World
	// Online, if not nil, may refuse any other address. It comes before the look-up, which would itself carry the name out.
	Online func(hostPort string) error
	Permit Permit
	// Connecting, if not nil, is told of an address that has been allowed, and can still refuse it.
	Connecting func(hostPort string) error
}

// Dial connects to the very addresses that it has checked, so that a name cannot change its meaning in between.
func (d Dialer) Dial(ctx context.Context, hostPort string) (conn net.Conn, err error) {
	if d.World != proc.Host && isLoopback(hostPort) {
		if conn, err := d.World.Dial("tcp", hostPort); err == nil {
			return conn, nil
		}
	}
	if d.Online != nil {
		if err := d.Online(hostPort); err != nil {
			return nil, err
		}
	}
	addresses, err := Resolve(ctx, hostPort, d.Permit)
	if err == nil && d.Connecting != nil {
		err = d.Connecting(hostPort)
	}
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil {
			break
		}
	}
	return conn, err
}

func isLoopback(hostPort string) bool {
	host, _, _ := net.SplitHostPort(hostPort) // the look-up reports a faulty one
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
