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
	mu      sync.Mutex
	remotes map[string]*agent.ClientSession
}

func (b *bridges) set(id string, remote *agent.ClientSession) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.remotes == nil {
		b.remotes = map[string]*agent.ClientSession{}
	}
	b.remotes[id] = remote
}

func (b *bridges) remove(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.remotes, id)
}

func (b *bridges) get(id string) *agent.ClientSession {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.remotes[id]
}

// openBridge answers with an ID, and keeps the session for as long as the
// request stays open: a bridge that is killed takes its run with it.
func (s *Server) openBridge(w http.ResponseWriter, r *http.Request) error {
	origin, err := originOf(r)
	if err != nil {
		return err
	}
	caller, err := read[agent.Caller](w, r)
	if err != nil {
		return err
	}
	remote, err := s.Runner.Connect(caller)
	if err != nil {
		return err
	}
	defer remote.Close()
	s.Runner.StopMCPIfStoppedSince(origin.Began)
	id := rand.Text()
	s.bridges.set(id, remote)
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
	remote := s.bridges.get(r.PathValue("id"))
	if remote == nil {
		return refuse(http.StatusNotFound, "this MCP session has ended")
	}
	remote.Name(call.Client)
	return reply(w, http.StatusOK, wire.ResultOf(remote.Call(r.Context(), call.Tool, call.Args)))
}

func (s *Server) resumeMCP(w http.ResponseWriter, r *http.Request) error {
	lift, err := read[wire.Lift](w, r)
	if err == nil {
		err = s.mustBePerson(lift.Typed || !s.hasToken(r))
	}
	if err == nil {
		s.Latch.Lift()
	}
	return done(w, err)
}

// serveMCP takes the token only: the dashboard has no business here.
func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) error {
	if !s.hasToken(r) {
		return refuse(http.StatusUnauthorized, "MCP needs the token from daemon.json")
	}
	// A stop of everything must also reach a first call that is still being read.
	defer s.Latch.Connect()()
	s.MCP.ServeHTTP(w, r)
	return nil
}
