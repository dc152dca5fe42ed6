package api

import (
	"crypto/rand"
	"net/http"
	"sync"

	"reins/agent"
	"reins/ui/wire"
)

// bridges are the sessions of `reins mcp` processes.
type bridges struct {
	mu   sync.Mutex
	byID map[string]*agent.ClientSession
}

func (b *bridges) set(id string, session *agent.ClientSession) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byID == nil {
		b.byID = map[string]*agent.ClientSession{}
	}
	b.byID[id] = session
}

func (b *bridges) remove(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.byID, id)
}

func (b *bridges) get(id string) *agent.ClientSession {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.byID[id]
}

// openBridge answers with an ID, and keeps the session for as long as the
// request stays open, so killing a bridge ends its run.
func (s *Server) openBridge(w http.ResponseWriter, r *http.Request) error {
	origin, err := originOf(r)
	if err != nil {
		return err
	}
	caller, err := read[agent.Caller](w, r)
	if err != nil {
		return err
	}
	caller.Display = origin.Display
	session, err := s.Runner.Connect(caller)
	if err != nil {
		return err
	}
	defer session.Close()
	s.Runner.StopMCPIfStoppedSince(origin.Began)
	id := rand.Text()
	s.bridges.set(id, session)
	defer s.bridges.remove(id)
	if reply(w, http.StatusCreated, wire.Started{ID: id}) == nil && http.NewResponseController(w).Flush() == nil {
		<-r.Context().Done()
	}
	return nil
}

func (s *Server) callBridge(w http.ResponseWriter, r *http.Request) error {
	call, err := read[wire.ToolCall](w, r)
	if err != nil {
		return err
	}
	session := s.bridges.get(r.PathValue("id"))
	if session == nil {
		return refuse(http.StatusNotFound, "this MCP session has ended")
	}
	session.Name(call.Client)
	return reply(w, http.StatusOK, wire.ResultOf(session.Call(r.Context(), call.Tool, call.Args)))
}

func (s *Server) resumeMCP(w http.ResponseWriter, r *http.Request) error {
	lift, err := read[wire.Lift](w, r)
	if err == nil {
		err = s.refuseOwnInput(lift.Typed || !s.hasToken(r))
	}
	if err == nil {
		s.Latch.Lift()
	}
	return replyDone(w, err)
}

// serveMCP accepts only the token, not a dashboard session.
func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) error {
	if !s.hasToken(r) {
		return refuse(http.StatusUnauthorized, "MCP needs the token from daemon.json")
	}
	// A stop of everything must also reach a first call that is still being read.
	defer s.Latch.Connect()()
	s.MCP.ServeHTTP(w, r)
	return nil
}
