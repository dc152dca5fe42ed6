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
	"reins/ui/wire"
)

const (
	eventBatch = 500
	heartbeat  = 15 * time.Second
	// stallLimit drops a subscriber that has stopped reading. It loses nothing: it can resume.
	stallLimit = 30 * time.Second
)

// eventStream is one subscriber, with its own cursor into the log. A slow one therefore blocks no writer.
type eventStream struct {
	log *store.Store
	// send delivers entries, or with none shows that the stream is open.
	send   func([]store.Entry) error
	taskID string
	after  int64
}

func (s *Server) streamEvents(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, change := r.Context(), s.Store.NextChange()
	stream := &eventStream{log: s.Store, send: serverSentEvents(w), taskID: r.URL.Query().Get("task")}
	if stream.taskID != "" {
		if _, err := s.Store.Task(ctx, stream.taskID); err != nil {
			return err
		}
	}
	switch from := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")); {
	case from != "":
		stream.after, err = strconv.ParseInt(from, 10, 64)
		if err != nil {
			return refuse(http.StatusBadRequest, "the last event's ID must be a number, not %q", from)
		}
	case stream.taskID == "":
		stream.after, err = s.Store.LastEventID(ctx)
		if err != nil {
			return err
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	stream.follow(ctx, change)
	return nil
}

func numbered(entries []store.Entry) []wire.Numbered {
	list := make([]wire.Numbered, len(entries))
	for i, entry := range entries {
		list[i] = wire.Numbered{ID: entry.ID, Event: entry.Data}
	}
	return list
}

// listEvents returns a page of a task's past events, for the dashboard.
func (s *Server) listEvents(w http.ResponseWriter, r *http.Request) error {
	const page = 10_000
	after, _ := strconv.ParseInt(r.URL.Query().Get("after"), 10, 64) // 0 is the beginning
	entries, err := s.Store.Events(r.Context(), r.PathValue("id"), after, page)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, numbered(entries))
}

// follow returns when the client has gone, the daemon is ending, or the log has failed.
func (e *eventStream) follow(ctx context.Context, change *store.Change) {
	if e.send(nil) != nil {
		return
	}
	// A shutdown cancels ctx, and its last events are still to be sent.
	reading := context.WithoutCancel(ctx)
	for e.catchUp(reading) == nil && ctx.Err() == nil {
		select {
		case <-change.Done:
		case <-ctx.Done():
		case <-time.After(heartbeat):
			if e.send(nil) != nil {
				return
			}
		}
		var failure error
		change, failure = change.Latest()
		if failure != nil {
			notice, _ := json.Marshal(store.Event{Type: store.LogFailed, TaskID: e.taskID, At: time.Now(), Text: failure.Error()})
			if e.catchUp(reading) == nil {
				_ = e.send([]store.Entry{{Data: notice}})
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
		e.after = entries[len(entries)-1].ID
		if err := e.send(entries); err != nil || len(entries) < eventBatch {
			return err
		}
	}
}

// serverSentEvents writes entries to a program's stream.
func serverSentEvents(w http.ResponseWriter) func([]store.Entry) error {
	connection := http.NewResponseController(w)
	return func(entries []store.Entry) error {
		var out bytes.Buffer
		if len(entries) == 0 {
			out.WriteString(": open\n\n")
		}
		for _, entry := range entries {
			if entry.ID != 0 { // a notice that is not in the log has none
				fmt.Fprintf(&out, "id: %d\n", entry.ID)
			}
			fmt.Fprintf(&out, "data: %s\n\n", entry.Data)
		}
		if err := connection.SetWriteDeadline(time.Now().Add(stallLimit)); err != nil {
			return err
		}
		if _, err := w.Write(out.Bytes()); err != nil {
			return err
		}
		return connection.Flush()
	}
}
