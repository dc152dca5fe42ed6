// Package mcp brings in the tools of the MCP servers that the person has set up.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/control/proc"
	"reins/control/userpath"
	"reins/tools"
)

// closeWait is how long an HTTP server gets to hear that its session has ended.
const closeWait = 500 * time.Millisecond

// Server says how to reach one server: by Command or by URL.
type Server struct {
	Name    string
	Command string
	Args    []string
	Env     map[string]string
	Dir     string
	URL     string
	Headers map[string]string
}

// Connect returns a server's tools. The run's end disconnects it, also if this fails.
func Connect(ctx context.Context, resources *tools.RunResources, environ []string, server Server) (tools.Registry, error) {
	transport, disconnect, stderrText, err := server.open(ctx, resources, environ)
	if err != nil {
		return nil, err
	}
	// The SDK waits for open requests before it closes, so the connection is cut first.
	stopWatching := context.AfterFunc(ctx, disconnect)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "reins", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		disconnect()
		return nil, fmt.Errorf("%w%s", cmp.Or(context.Cause(ctx), err), stderrText())
	}
	resources.OnClose(func() {
		if server.URL == "" {
			disconnect()
		}
		defer time.AfterFunc(closeWait, disconnect).Stop()
		_ = session.Close() // whatever it says, it has ended
		disconnect()
	})
	connections.Of(resources).add(server.Name, session)
	var offered tools.Registry
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		offered = append(offered, toolFor(server.Name, tool))
	}
	stopWatching()
	return offered, context.Cause(ctx)
}

// open returns a transport, a way to cut it, and what the server has said on its standard error.
func (s Server) open(ctx context.Context, resources *tools.RunResources, environ []string) (_ sdk.Transport, disconnect func(), stderrText func() string, err error) {
	if s.URL != "" {
		transport := newHTTPTransport(s.URL, s.Headers)
		return &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: transport}, DisableStandaloneSSE: true, MaxRetries: -1},
			transport.cut, func() string { return "" }, nil
	}
	// A server is the person's own program, with their keys, so it stays outside a sandbox.
	tree, kill, err := resources.NewTreeIn(ctx, proc.Host)
	if err != nil {
		return nil, nil, nil, err
	}
	environ = slices.Clone(environ)
	for name, value := range s.Env {
		environ = append(environ, name+"="+value)
	}
	answers, answersEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	requestsEnd, requests, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, errors.Join(err, answers.Close(), answersEnd.Close())
	}
	stderr := &stderrTail{}
	process, err := proc.Child{
		Program: userpath.Expand(s.Command), Args: userpath.ExpandArgs(s.Args), Env: environ, Dir: userpath.Expand(s.Dir),
		Stdin: requestsEnd, Stdout: answersEnd, Stderr: stderr, Tree: tree,
	}.Start()
	if err := errors.Join(err, answersEnd.Close(), requestsEnd.Close()); err != nil {
		return nil, nil, nil, errors.Join(err, answers.Close(), requests.Close())
	}
	disconnect = func() {
		kill()
		<-process.Reaped
		_ = requests.Close()
		_ = answers.Close()
	}
	return &sdk.IOTransport{Reader: answers, Writer: requests}, disconnect, stderr.String, nil
}

// stderrTail keeps the end of what a server writes to its standard error.
type stderrTail struct {
	mu   sync.Mutex
	text []byte
	cut  bool // earlier text was dropped
}

func (s *stderrTail) Write(data []byte) (int, error) {
	const kept = 500
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, data...)
	if len(s.text) > kept {
		s.text, s.cut = s.text[len(s.text)-kept:], true
	}
	return len(data), nil
}

func (s *stderrTail) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.text) == 0 {
		return ""
	}
	text := strings.ToValidUTF8(strings.TrimSpace(string(s.text)), "")
	if s.cut {
		text = "…" + text // the redactor looks after an ellipsis for the end of a secret
	}
	return "; it said: " + text
}

// httpTransport adds a server's headers, and can be cut.
type httpTransport struct {
	*http.Transport
	host    string
	headers map[string]string
	cut     context.CancelFunc
}

func newHTTPTransport(address string, headers map[string]string) httpTransport {
	lifetime, cut := context.WithCancel(context.Background())
	var host string
	if parsed, err := url.Parse(address); err == nil { // if not, no request is made either
		host = parsed.Host
	}
	return httpTransport{host: host, headers: headers, cut: cut, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(_ context.Context, network, to string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(lifetime, network, to)
			if err == nil {
				context.AfterFunc(lifetime, func() { _ = conn.Close() })
			}
			return conn, err
		},
	}}
}

// RoundTrip keeps the headers, which may hold a key, from a host that the server redirects to.
func (t httpTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == t.host {
		request = request.Clone(request.Context())
		for name, value := range t.headers {
			request.Header.Set(name, value)
		}
	}
	return t.Transport.RoundTrip(request)
}
