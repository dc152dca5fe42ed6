package api

import (
	"context"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"reins/store"
)

// socketProtocol is the first that a page offers; the second is its session.
const socketProtocol = "reins"

// streamOverWebSocket sends events from now on, as lists in a WebSocket. A browser allows all
// pages of an origin six HTTP connections together, and a WebSocket takes none of them.
func (s *Server) streamOverWebSocket(w http.ResponseWriter, r *http.Request) error {
	change := s.Store.NextChange()
	after, err := s.Store.LastEventID(r.Context())
	if err != nil {
		return err
	}
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{socketProtocol}})
	if err != nil {
		return nil // Accept has sent its own refusal
	}
	defer func() { _ = socket.CloseNow() }() // the page may have closed it first

	// The socket outlives a shutdown's cancellation, as the last events are still to be sent.
	open := socket.CloseRead(context.WithoutCancel(r.Context()))
	following, cancel := context.WithCancel(r.Context())
	defer cancel()
	context.AfterFunc(open, cancel)
	stream := &eventStream{log: s.Store, after: after, send: func(entries []store.Entry) error {
		ctx, cancel := context.WithTimeout(open, stallLimit)
		defer cancel()
		return wsjson.Write(ctx, socket, numbered(entries))
	}}
	go s.announceFleetTasks(following, stream.send)
	stream.follow(following, change)
	return nil
}
