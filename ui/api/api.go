// Package api is the daemon's HTTP interface. Every route stands behind one guard chain.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"reins/agent"
	"reins/agent/latch"
	"reins/agent/record"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/store/library"
	"reins/tools"
	"reins/tools/desktops/login"
	"reins/ui/fleet/fleetinfo"
	"reins/ui/web"
	"reins/ui/wire"
)

// Options are what the routes act on.
type Options struct {
	// Host is the one Host header that is served, such as 127.0.0.1:4000.
	Host  string
	Token string
	// Tasks serves all that can be asked of a task wherever it runs; Runner, what only this machine can do.
	Tasks   Tasks
	Runner  *agent.Runner
	Fleet   Fleet // nil outside a fleet
	Store   *store.Store
	Library library.Library
	// Tools are those that an exported script may use.
	Tools     tools.Registry
	Providers Providers
	Keys      *config.Keys
	Settings  Settings
	Desktop   Desktop
	Latch     *latch.Latch
	MCP       http.Handler
	Recorder  *record.Recorder
	Status    func() wire.Status
	// Offer tells the daemon of a login session.
	Offer func(login.Session)
	// Quit begins the daemon's shutdown.
	Quit func()
}

// Providers are the sources of models.
type Providers interface {
	List(ctx context.Context) wire.Providers
	// FindService returns the model provider or search service of a name.
	FindService(name string) (KeyedService, error)
}

// KeyedService is a service that takes an API key.
type KeyedService interface {
	// Keep saves a key, unless the service refuses it.
	Keep(ctx context.Context, keys *config.Keys, key string) (wire.KeyKept, error)
}

// Desktop is the person's desktop.
type Desktop interface {
	// JustPressed reports whether reins has itself pressed a key or button there a moment ago.
	JustPressed() bool
	// Rearm reserves the stop chords again.
	Rearm()
}

// Server is an http.Handler.
type Server struct {
	Options
	// pages are the dashboard's files. They hold no data and need no credential, as a browser
	// sends none when it loads a page.
	pages *http.ServeMux
	mux   *http.ServeMux
	// callMux has the routes that other members of the fleet may call.
	callMux  *http.ServeMux
	sessions sessions
	bridges  bridges
}

// route is a handler that returns its error, which fail turns into a response.
type route func(http.ResponseWriter, *http.Request) error

// New returns the API.
func New(options Options) *Server {
	s := &Server{Options: options}
	s.pages = newMux(map[string]route{
		"GET /{$}":           web.ServePage,
		"GET /static/{file}": web.ServeFile,
		"GET " + loginPath:   s.login,
	})
	routes, callRoutes := s.routes(), map[string]route{}
	for pattern := range forwarded {
		callRoutes[pattern], routes[pattern] = routes[pattern], s.orOnWorker(routes[pattern])
	}
	s.mux, s.callMux = newMux(routes), newMux(callRoutes)
	return s
}

func newMux(routes map[string]route) *http.ServeMux {
	mux := http.NewServeMux()
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				fail(w, err)
			}
		})
	}
	return mux
}

// httpError is a refusal that has its own status.
type httpError struct {
	status  int
	message string
}

func (e *httpError) Error() string { return e.message }

func refuse(status int, format string, args ...any) error {
	return &httpError{status: status, message: fmt.Sprintf(format, args...)}
}

func fail(w http.ResponseWriter, err error) {
	if errors.As(err, new(*notSentError)) {
		_ = reply(w, http.StatusConflict, wire.Stopped{Failure: wire.Failure{Error: err.Error()}, Stopped: true})
		return
	}
	_ = reply(w, statusOf(err), wire.Failure{Error: err.Error()})
}

func statusOf(err error) int {
	if own, ok := errors.AsType[*httpError](err); ok {
		return own.status
	}
	if refusal, ok := errors.AsType[*agent.Refusal](err); ok {
		return map[agent.RefusalKind]int{
			agent.Invalid: http.StatusBadRequest, agent.NotNow: http.StatusConflict, agent.Full: http.StatusTooManyRequests,
		}[refusal.Kind]
	}
	switch {
	case errors.Is(err, store.ErrNotFound), errors.Is(err, fs.ErrNotExist), errors.Is(err, hitl.ErrNotPending):
		return http.StatusNotFound
	case errors.Is(err, fleetinfo.ErrNotYours):
		return http.StatusForbidden
	case errors.Is(err, store.ErrPruned):
		return http.StatusGone
	case errors.Is(err, hitl.ErrDecision), errors.Is(err, config.ErrNotAKey):
		return http.StatusBadRequest
	case errors.As(err, new(*store.WriteError)):
		return http.StatusInsufficientStorage
	}
	return http.StatusInternalServerError
}

func reply[T any](w http.ResponseWriter, status int, body T) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(data, '\n')) // a client that has gone needs no answer
	return nil
}

func replyDone(w http.ResponseWriter, err error) error {
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, wire.Done{OK: true})
}

func read[T any](w http.ResponseWriter, r *http.Request) (body T, err error) {
	data, err := readBody(w, r)
	if err != nil {
		return body, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	if err == nil {
		if _, end := decoder.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("there is more after its one JSON object")
		}
	}
	wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return body, nil
	case errors.Is(err, io.EOF), isWrongType && wrong.Field == "":
		return body, refuse(http.StatusBadRequest, "the request needs a JSON object as its body")
	case isWrongType:
		return body, refuse(http.StatusBadRequest, "the request's %q cannot be a JSON %s", strings.NewReplacer("Script.", "", "Values.", "").Replace(wrong.Field), wrong.Value)
	}
	return body, refuse(http.StatusBadRequest, "the request's body is not right: %s", strings.TrimPrefix(err.Error(), "json: "))
}
