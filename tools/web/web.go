// Package web is the tools that fetch a page and search the web.
package web

import (
	"errors"
	"fmt"
	"net"
	"net/url"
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
