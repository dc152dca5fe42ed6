package mcp

import (
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/tools"
)

var connections tools.PerRun[sessions]

// sessions are a run's connections to its servers.
type sessions struct {
	mu       sync.Mutex
	byServer map[string]*sdk.ClientSession
}

func (s *sessions) add(server string, session *sdk.ClientSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byServer == nil {
		s.byServer = map[string]*sdk.ClientSession{}
	}
	s.byServer[server] = session
}

func (s *sessions) find(server string) (session *sdk.ClientSession, connected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session, connected = s.byServer[server]
	return session, connected
}
