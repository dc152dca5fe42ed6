// Package web is the tools that fetch a page and search the web.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"reins/hitl"
	"reins/tools"
)

// Tools returns the family.
func Tools() tools.Registry {
	return tools.Registry{
		tools.Define[search]("web_search", hitl.Net, "Search the web.").Looking(),
		tools.Define[fetch]("web_fetch", hitl.Net, "Get a web page as readable text.").Looking(),
	}
}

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
		err = permit(ctx, hitl.Net.Narrowed(strings.ToLower(hostPort)))
	}
	for _, address := range found {
		addresses = append(addresses, net.JoinHostPort(address.Unmap().String(), port))
	}
	return addresses, err
}

// Dial connects to the very addresses that it has checked, so that a name cannot change its meaning in between.
func Dial(ctx context.Context, hostPort string, permit Permit) (conn net.Conn, err error) {
	addresses, err := Resolve(ctx, hostPort, permit)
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

// ParseURL takes web addresses only.
func ParseURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("url: %w", errors.Unwrap(err))
	}
	if address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, fmt.Errorf("url must begin with https:// or http://, and %q does not", tools.Shorten(text, 200))
	}
	return address, nil
}

// HostPort is where an address leads.
func HostPort(address *url.URL) string {
	port := address.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[address.Scheme]
	}
	return net.JoinHostPort(address.Hostname(), port)
}
