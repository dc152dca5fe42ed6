package browser

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"reins/tools/web"
)

// nowhere is the address of the browser's services that have no switch.
const nowhere = "reins.invalid"

// proxy carries all of the browser's traffic, so that no page, redirect or
// script reaches a private address that the person has not allowed.
type proxy struct {
	address string
	server  *http.Server
	forward *httputil.ReverseProxy
	permit  web.Permit

	mu    sync.Mutex
	conns map[net.Conn]struct{} // nil once closed
}

func startProxy(ctx context.Context, permit web.Permit) (*proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &proxy{address: listener.Addr().String(), permit: permit, conns: map[net.Conn]struct{}{}}
	p.forward = &httputil.ReverseProxy{
		Rewrite:       func(*httputil.ProxyRequest) {},
		Transport:     &http.Transport{DisableKeepAlives: true, DisableCompression: true, DialContext: p.dial},
		FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute}
	go func() { _ = p.server.Serve(listener) }() // until close
	return p, nil
}

// tracked is a connection that the proxy's end also ends.
type tracked struct {
	net.Conn
	proxy *proxy
}

func (t tracked) Close() error {
	t.proxy.mu.Lock()
	delete(t.proxy.conns, t.Conn)
	t.proxy.mu.Unlock()
	return t.Conn.Close()
}

func (p *proxy) dial(ctx context.Context, _, hostPort string) (net.Conn, error) {
	if strings.HasPrefix(hostPort, nowhere+":") {
		return nil, errors.New("the browser's own services are switched off")
	}
	conn, err := web.Dial(ctx, hostPort, p.permit)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conns == nil {
		_ = conn.Close()
		return nil, net.ErrClosed
	}
	p.conns[conn] = struct{}{}
	return tracked{conn, p}, nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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

func (p *proxy) close() {
	_ = p.server.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.conns {
		_ = conn.Close()
	}
	p.conns = nil
}
