package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"reins/store"
)

const (
	eventBatch = 500
	heartbeat  = 15 * time.Second
	// stallLimit drops a subscriber that has stopped reading. It loses nothing: it can resume.
	stallLimit = 30 * time.Second
)

// eventStream is one subscriber, with its own cursor into the log. Nobody ever waits for it.
type eventStream struct {
	log    *store.Store
	w      http.ResponseWriter
	taskID string
	after  int64
}

func (s *Server) streamEvents(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, change := r.Context(), s.Store.NextChange()
	stream := &eventStream{log: s.Store, w: w, taskID: r.URL.Query().Get("task")}
	if stream.taskID != "" {
		if _, err := s.Store.Task(ctx, stream.taskID); err != nil {
			return err
		}
	}
	switch from := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")); {
	case from != "":
		if stream.after, err = strconv.ParseInt(from, 10, 64); err != nil {
			return refuse(http.StatusBadRequest, "the last event's ID must be a number, not %q", from)
		}
	case stream.taskID == "":
		if stream.after, err = s.Store.LastEventID(ctx); err != nil {
			return err
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	stream.follow(ctx, change)
	return nil
}

// Numbered is a stored event with its ID.
type Numbered struct {
	ID    int64           `json:"id"`
	Event json.RawMessage `json:"event"`
}

// listEvents gives a task's past in one answer. A browser allows a site six
// connections, so a page that kept two streams open could starve its own Stop.
func (s *Server) listEvents(w http.ResponseWriter, r *http.Request) error {
	const page = 10_000
	after, _ := strconv.ParseInt(r.URL.Query().Get("after"), 10, 64) // 0 is the beginning
	entries, err := s.Store.Events(r.Context(), r.PathValue("id"), after, page)
	if err != nil {
		return err
	}
	list := make([]Numbered, len(entries))
	for i, entry := range entries {
		list[i] = Numbered{ID: entry.ID, Event: entry.Data}
	}
	return reply(w, http.StatusOK, list)
}

// follow returns when the client has gone, the daemon is ending, or the log has failed.
func (e *eventStream) follow(ctx context.Context, change *store.Change) {
	if e.send([]byte(": open\n\n")) != nil {
		return
	}
	// A shutdown cancels ctx, and its last events are still to be sent.
	reading := context.WithoutCancel(ctx)
	for e.catchUp(reading) == nil && ctx.Err() == nil {
		select {
		case <-change.Done:
		case <-ctx.Done():
		case <-time.After(heartbeat):
			if e.send([]byte(":\n\n")) != nil {
				return
			}
		}
		var failure error
		if change, failure = change.Latest(); failure != nil {
			notice, _ := json.Marshal(store.Event{Type: store.LogFailed, TaskID: e.taskID, At: time.Now(), Text: failure.Error()})
			if e.catchUp(reading) == nil {
				_ = e.send(fmt.Appendf(nil, "data: %s\n\n", notice))
			}
			return
		}
	}
	_ = e.catchUp(reading)
}

func (e *eventStream) catchUp(ctx context.Context) error {
	for {
		entries, err := e.log.Events(ctx, e.taskID, e.after, eventBatch)
		if err != nil || len(entries) == 0 {
			return err
		}
		var out bytes.Buffer
		for _, entry := range entries {
			fmt.Fprintf(&out, "id: %d\ndata: %s\n\n", entry.ID, entry.Data)
			e.after = entry.ID
		}
		if err := e.send(out.Bytes()); err != nil || len(entries) < eventBatch {
			return err
		}
	}
}

func (e *eventStream) send(data []byte) error {
	connection := http.NewResponseController(e.w)
	if err := connection.SetWriteDeadline(time.Now().Add(stallLimit)); err != nil {
		return err
	}
	if _, err := e.w.Write(data); err != nil {
		return err
	}
	return connection.Flush()
}
