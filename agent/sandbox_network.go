package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/egress"
)

// maxRefusalNotices is how many addresses a run's log names that its programs were kept from.
const maxRefusalNotices = 8

// maxLoggedAddresses is how many it names that they connected to. All others count as one.
const maxLoggedAddresses = 200

// proxyVariables lead a sandbox's programs to its proxy, which is their only way out.
func proxyVariables(url string) []string {
	return []string{"http_proxy=" + url, "https_proxy=" + url, "HTTP_PROXY=" + url, "HTTPS_PROXY=" + url, "NODE_USE_ENV_PROXY=1"}
}

// sandboxUser is the run whose grants the proxy goes by. The proxy never asks: a program must not be able to raise prompts.
type sandboxUser struct {
	run *run

	mu      sync.Mutex
	told    []string // the addresses that were refused
	reached []string
}

var errNoRun = errors.New("the task is not running")

// online lets a name be looked up if the run holds net, or that very address.
func (s *taskSandbox) online(hostPort string) error {
	user := s.user.Load()
	if user == nil {
		return errNoRun
	}
	if user.run.consent.Has(hitl.Net) || user.run.consent.Has(egress.ScopeOf(hostPort)) {
		return nil
	}
	return user.refuse(hostPort, "the task holds neither net nor "+string(egress.ScopeOf(hostPort)))
}

func (s *taskSandbox) permit(_ context.Context, scope hitl.Scope) error {
	user := s.user.Load()
	switch {
	case user == nil:
		return errNoRun
	case user.run.consent.Has(scope):
		return nil
	case user.run.walls.Bars(scope) != nil:
		return user.refuse(scope.Detail(), "it is reins's own API")
	}
	return user.refuse(scope.Detail(), "it is a private address, which needs "+string(scope))
}

// connecting logs the first connection to each address, as an undo must name what may have been sent.
func (s *taskSandbox) connecting(hostPort string) error {
	user := s.user.Load()
	if user == nil {
		return nil // the person is using the browser of a task that waits for them
	}
	// The lock keeps a second connection from overtaking the record of the first.
	user.mu.Lock()
	defer user.mu.Unlock()
	if len(user.reached) >= maxLoggedAddresses && !slices.Contains(user.reached, hostPort) {
		hostPort = "further addresses"
	}
	if !slices.Contains(user.reached, hostPort) {
		user.reached = append(user.reached, hostPort)
		user.run.journal.Note(store.SandboxConnecting, tools.Line(hostPort))
	}
	return context.Cause(user.run.control.Context()) // a log that fails stops the run
}

// refuse also tells the person, once for each address.
func (u *sandboxUser) refuse(hostPort, why string) error {
	err := fmt.Errorf("a program in the sandbox was kept from %s: %s", hostPort, why)
	u.mu.Lock()
	isNews := len(u.told) < maxRefusalNotices && !slices.Contains(u.told, hostPort)
	if isNews {
		u.told = append(u.told, hostPort)
	}
	u.mu.Unlock()
	if isNews {
		u.run.journal.Note(store.Notice, tools.Line(tools.Shorten(err.Error(), 400)))
	}
	return err
}
