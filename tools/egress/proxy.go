package egress

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"reins/control/proc"
)

// ProxyOptions say where a proxy listens, and how it connects.
type ProxyOptions struct {
	World proc.World
	Dial  func(ctx context.Context, hostPort string) (net.Conn, error)
	// HangsUp ends a plain request that fails with no answer. A command would take a page that explains the failure for the file that it asked for.
	HangsUp bool
}

// Proxy is an HTTP proxy for a task's programs, so that no page, redirect or
// script reaches an address that the person has not allowed.
type Proxy struct {
	// URL is what the programs are given.
	URL string

	options ProxyOptions
	server  *http.Server
	forward *httputil.ReverseProxy

	mu     sync.Mutex
	conns  map[net.Conn]struct{}
	closed bool
}

// StartProxy listens on the loopback address of a world. The caller must call Close.
func StartProxy(options ProxyOptions) (*Proxy, error) {
	listener, err := options.World.Listen()
	if err != nil {
		return nil, err
	}
	p := &Proxy{URL: "http://" + listener.Addr().String(), options: options, conns: map[net.Conn]struct{}{}}
	p.forward = &httputil.ReverseProxy{
		Rewrite:       func(*httputil.ProxyRequest) {},
		Transport:     &http.Transport{DisableKeepAlives: true, DisableCompression: true, DialContext: p.dial},
		FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if options.HangsUp {
				panic(http.ErrAbortHandler)
			}
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute}
	go func() { _ = p.server.Serve(listener) }() // until Close
	return p, nil
}

// tracked is a connection that the proxy's end also ends.
type tracked struct {
	net.Conn
	proxy *Proxy
}

func (t tracked) Close() error {
	t.proxy.mu.Lock()
	delete(t.proxy.conns, t.Conn)
	t.proxy.mu.Unlock()
	return t.Conn.Close()
}

func (p *Proxy) dial(ctx context.Context, _, hostPort string) (net.Conn, error) {
	conn, err := p.options.Dial(ctx, hostPort)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		_ = conn.Close()
		return nil, net.ErrClosed
	}
	p.conns[conn] = struct{}{}
	return tracked{conn, p}, nil
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		p.forward.ServeHTTP(w, r)
		return
	}
	server, err := p.dial(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	// Whichever side ends, the other is closed, and that ends its copy.
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// Disconnect ends the connections that are open, so that each must be allowed anew.
func (p *Proxy) Disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.conns {
		_ = conn.Close()
	}
	clear(p.conns)
}

// Close ends the proxy, and every connection through it.
func (p *Proxy) Close() {
	_ = p.server.Close()
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Disconnect()
}
