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

// goodbyeWait is how long an HTTP server gets to hear that its session has ended.
const goodbyeWait = 500 * time.Millisecond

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
func Connect(ctx context.Context, kit *tools.RunResources, environ []string, server Server) (tools.Registry, error) {
	transport, hangUp, said, err := server.open(ctx, kit, environ)
	if err != nil {
		return nil, err
	}
	// The SDK waits for open requests before it closes, so the line is cut first.
	connecting := context.AfterFunc(ctx, hangUp)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "reins", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("%w%s", cmp.Or(context.Cause(ctx), err), said())
	}
	kit.OnClose(func() {
		if server.URL == "" {
			hangUp()
		}
		defer time.AfterFunc(goodbyeWait, hangUp).Stop()
		_ = session.Close() // whatever it says, it has ended
		hangUp()
	})
	connections.Of(kit).add(server.Name, session)
	var offered tools.Registry
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		offered = append(offered, define(server.Name, tool))
	}
	connecting()
	return offered, context.Cause(ctx)
}

// open returns a transport, a way to cut it, and what the server has said on its standard error.
func (s Server) open(ctx context.Context, kit *tools.RunResources, environ []string) (_ sdk.Transport, hangUp func(), said func() string, err error) {
	if s.URL != "" {
		line := newLine(s.URL, s.Headers)
		return &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: line}, DisableStandaloneSSE: true, MaxRetries: -1},
			line.cut, func() string { return "" }, nil
	}
	tree, kill, err := kit.NewTree(ctx)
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
	complaints := &stderrTail{}
	process, err := proc.Child{
		Program: userpath.Expand(s.Command), Args: userpath.ExpandArgs(s.Args), Env: environ, Dir: userpath.Expand(s.Dir),
		Stdin: requestsEnd, Stdout: answersEnd, Stderr: complaints, Tree: tree,
	}.Start()
	if err := errors.Join(err, answersEnd.Close(), requestsEnd.Close()); err != nil {
		return nil, nil, nil, errors.Join(err, answers.Close(), requests.Close())
	}
	hangUp = func() {
		kill()
		<-process.Reaped
		_ = requests.Close()
		_ = answers.Close()
	}
	return &sdk.IOTransport{Reader: answers, Writer: requests}, hangUp, complaints.String, nil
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

// line is an HTTP transport that adds a server's headers, and can be cut.
type line struct {
	*http.Transport
	host    string
	headers map[string]string
	cut     context.CancelFunc
}

func newLine(address string, headers map[string]string) line {
	life, cut := context.WithCancel(context.Background())
	var host string
	if parsed, err := url.Parse(address); err == nil { // if not, no request is made either
		host = parsed.Host
	}
	return line{host: host, headers: headers, cut: cut, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(_ context.Context, network, to string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(life, network, to)
			if err == nil {
				context.AfterFunc(life, func() { _ = conn.Close() })
			}
			return conn, err
		},
	}}
}

// RoundTrip keeps the headers, which may hold a key, from a host that the server redirects to.
func (l line) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == l.host {
		request = request.Clone(request.Context())
		for name, value := range l.headers {
			request.Header.Set(name, value)
		}
	}
	return l.Transport.RoundTrip(request)
}
