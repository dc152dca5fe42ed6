package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"reins/hitl"
	"reins/ui/fleet/fleetinfo"
)

const taskPrefix = "/api/tasks/"

// forwarded are the routes that a fleet task's worker answers, as it has the task's log and files.
// Each has the scope that the worker must allow remote tasks for it, if any.
var forwarded = map[string]hitl.Scope{
	"GET /api/tasks/{id}/events":          "",
	"GET /api/tasks/{id}/screenshots/{n}": hitl.Screen,
	"GET /api/tasks/{id}/stop-screens":    "",
	"GET /api/tasks/{id}/screen":          hitl.Screen,
	"GET /api/tasks/{id}/output":          "",
	"GET /api/tasks/{id}/export":          hitl.Screen,
	"GET /api/tasks/{id}/repair":          hitl.Screen,
	"GET /api/tasks/{id}/again":           "",
	"GET /api/tasks/{id}/rows":            "",
	"GET /api/tasks/{id}/changes":         "",
	"GET /api/tasks/{id}/changes/diff":    "",
	"POST /api/tasks/{id}/keep":           "",
	"POST /api/tasks/{id}/discard":        "",
	"POST /api/tasks/{id}/undo":           "",
	"POST /api/tasks/{id}/gestures":       hitl.Input,
}

// forwardedHeaders are all of a worker's that reach the client. The others, such as the page's policy, stay this daemon's.
var forwardedHeaders = []string{"Content-Type", "Content-Disposition", "ETag", "Screen-Size"}

// maxForwardedBody keeps a call within the 1 MB that a NATS server takes by default.
const maxForwardedBody = 512 << 10

// orOnWorker sends the request to the task's worker if that is another machine, and else handles it here.
func (s *Server) orOnWorker(handle route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		id := r.PathValue("id")
		if s.Fleet == nil || !isElsewhere(r.Context(), s.Store, id) {
			return handle(w, r)
		}
		if err := s.refuseOwnInput(r.Method != http.MethodGet && !s.hasToken(r)); err != nil {
			return err
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxForwardedBody))
		if err != nil {
			return refuse(http.StatusRequestEntityTooLarge, "a request to another machine may have %d KiB: %v", maxForwardedBody>>10, err)
		}
		_, target, _ := strings.Cut(strings.TrimPrefix(r.URL.RequestURI(), taskPrefix), "/")
		response, err := s.Fleet.Call(r.Context(), id, fleetinfo.Call{Method: r.Method, Target: target, IfNoneMatch: r.Header.Get("If-None-Match"), Body: body})
		if errors.Is(err, fleetinfo.ErrNotBegun) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			return handle(w, r) // this log has no more of it than any other
		} else if err != nil {
			return err
		}
		return passOn(w, response)
	}
}

func passOn(w http.ResponseWriter, response fleetinfo.Response) error {
	if response.Status < http.StatusOK || response.Status > 599 {
		return refuse(http.StatusBadGateway, "the task's worker answered with the status %d", response.Status)
	}
	for _, name := range forwardedHeaders {
		if value := http.Header(response.Header).Get(name); value != "" {
			w.Header().Set(name, value)
		}
	}
	// Nothing that another machine sends may run as a page of this one.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	w.WriteHeader(response.Status)
	_, _ = w.Write(response.Body) // a client that has gone needs no answer
	return nil
}

// AnswerCall is the worker's side of orOnWorker. The fleet has checked that the caller may control the task.
func (s *Server) AnswerCall(ctx context.Context, taskID string, call fleetinfo.Call, permits func(hitl.Scope) error) fleetinfo.Response {
	recorded := newRecorder()
	if err := s.serveCall(ctx, recorded, taskID, call, permits); err != nil {
		recorded = newRecorder()
		fail(recorded, err)
	}
	recorded.Status = cmp.Or(recorded.Status, http.StatusOK)
	return recorded.Response
}

func (s *Server) serveCall(ctx context.Context, w *recorder, taskID string, call fleetinfo.Call, permits func(hitl.Scope) error) (err error) {
	r, err := http.NewRequestWithContext(ctx, call.Method, taskPrefix+url.PathEscape(taskID)+"/"+call.Target, bytes.NewReader(call.Body))
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	_, pattern := s.callMux.Handler(r)
	if pattern == "" {
		return refuse(http.StatusNotFound, "the task's worker has no route %s %s", r.Method, r.URL.Path)
	}
	if scope := forwarded[pattern]; scope != "" {
		if err := permits(scope); err != nil {
			return refuse(http.StatusForbidden, "%v", err)
		}
	}
	// Input on this desktop cannot have caused the call, which is what the token says to a route.
	r.Header.Set("Authorization", "Bearer "+s.Token)
	r.Header.Set("If-None-Match", call.IfNoneMatch)
	defer func() {
		// A route gives up on half an answer by a panic, which net/http would catch.
		if cause := recover(); w.tooLarge {
			err = refuse(http.StatusConflict, "the answer is larger than %d MiB: look at it on the task's worker", fleetinfo.MaxResponseBytes>>20)
		} else if cause != nil {
			err = fmt.Errorf("the task's worker could not finish its answer: %v", cause)
		}
	}()
	s.callMux.ServeHTTP(w, r)
	return nil
}

// recorder is a ResponseWriter that keeps the response.
type recorder struct {
	fleetinfo.Response
	tooLarge bool
}

func newRecorder() *recorder { return &recorder{Response: fleetinfo.Response{Header: http.Header{}}} }

func (r *recorder) Header() http.Header { return r.Response.Header }

func (r *recorder) WriteHeader(status int) { r.Status = cmp.Or(r.Status, status) }

func (r *recorder) Write(data []byte) (int, error) {
	r.tooLarge = r.tooLarge || len(r.Body)+len(data) > fleetinfo.MaxResponseBytes
	if r.tooLarge {
		return 0, io.ErrShortWrite
	}
	r.Body = append(r.Body, data...)
	return len(data), nil
}
