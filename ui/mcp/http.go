package mcp

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent"
	"reins/agent/latch"
	"reins/agent/planner"
	"reins/agent/planner/script"
	"reins/ui/wire"
)

const (
	// firstSessionlessVersion is the first protocol version that has no sessions.
	firstSessionlessVersion = "2026-07-28"
	// idleSessionTimeout ends the run of an HTTP client that left without closing its session.
	idleSessionTimeout = time.Hour
	// callerHeader carries the address's query to a tool's handler, which sees headers only.
	callerHeader = "Reins-Caller"
)

// Handler is MCP over streamable HTTP. It must stand behind the guard chain.
type Handler struct {
	runner              *agent.Runner
	stateful, stateless http.Handler

	mu       sync.Mutex
	sessions map[string]*httpSession
}

type httpSession struct {
	clientSession *agent.ClientSession
	expiry        *time.Timer
}

// NewHandler serves every protocol version. The address may carry ?allow=input,launch&desktop=private&profile=NAME&sandbox=true.
func NewHandler(version string, runner *agent.Runner, stop *latch.Latch) *Handler {
	h := &Handler{runner: runner, sessions: map[string]*httpSession{}}
	server := sync.OnceValue(func() *sdk.Server {
		return newServer(version, h.run, sdk.ServerOptions{InitializedHandler: func(_ context.Context, request *sdk.InitializedRequest) {
			disconnect := stop.Connect()
			go func() {
				_ = request.Session.Wait() // however it ended
				disconnect()
				h.end(request.Session.ID())
			}()
		}})
	})
	serverFor := func(*http.Request) *sdk.Server { return server() }
	h.stateful = sdk.NewStreamableHTTPHandler(serverFor, &sdk.StreamableHTTPOptions{SessionTimeout: idleSessionTimeout, MaxRequestBodyBytes: script.MaxBytes})
	h.stateless = sdk.NewStreamableHTTPHandler(serverFor, &sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: script.MaxBytes})
	return h
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Header.Set(callerHeader, r.URL.Query().Encode())
	if id := r.Header.Get("Mcp-Session-Id"); r.Method == http.MethodDelete {
		h.end(id) // first, as the SDK waits for the session's open calls
	}
	if r.Header.Get("Mcp-Protocol-Version") >= firstSessionlessVersion {
		h.stateless.ServeHTTP(w, r)
	} else {
		h.stateful.ServeHTTP(w, r)
	}
}

func (h *Handler) run(ctx context.Context, request *sdk.CallToolRequest, call wire.ToolCall) wire.ToolResult {
	settings, key := request.Extra.Header.Get(callerHeader), request.Session.ID()
	if key == "" {
		key = "sessionless " + settings + " " + call.Client
	}
	query, _ := url.ParseQuery(settings) // ServeHTTP has encoded it
	allow := strings.FieldsFunc(query.Get("allow"), func(r rune) bool { return r == ',' })
	caller := agent.Caller{Name: call.Client, Desktop: query.Get("desktop"), Profile: query.Get("profile"), Allow: allow}
	// A misspelt value must not leave the task unconfined.
	caller.Sandbox = query.Has("sandbox") && query.Get("sandbox") != "false"
	clientSession, err := h.clientSession(key, caller)
	if err != nil {
		return wire.ResultOf(planner.Result{Err: err})
	}
	return wire.ResultOf(clientSession.Call(ctx, call.Tool, call.Args))
}

func (h *Handler) clientSession(key string, caller agent.Caller) (*agent.ClientSession, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if session := h.sessions[key]; session != nil {
		session.expiry.Reset(idleSessionTimeout)
		return session.clientSession, nil
	}
	clientSession, err := h.runner.Connect(caller)
	if err == nil {
		h.sessions[key] = &httpSession{clientSession: clientSession, expiry: time.AfterFunc(idleSessionTimeout, func() { h.end(key) })}
	}
	return clientSession, err
}

func (h *Handler) end(key string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if session := h.sessions[key]; session != nil {
		session.expiry.Stop()
		session.clientSession.Close()
		delete(h.sessions, key)
	}
}
