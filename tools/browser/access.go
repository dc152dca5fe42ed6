package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"

	"reins/control/proc"
	"reins/hitl"
	"reins/tools/egress"
)

// nowhere is the address of the browser's services that have no switch.
const nowhere = "reins.invalid"

// access decides which addresses the browser may reach.
type access struct {
	// connecting is nil outside a sandbox.
	connecting func(hostPort string) error
	world      proc.World
	notices    *notices

	mu  sync.Mutex
	has func(hitl.Scope) bool
	// forCall are the scopes that were allowed for the call under way only.
	forCall []hitl.Scope
}

func (a *access) set(has func(hitl.Scope) bool, forCall ...hitl.Scope) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.has, a.forCall = has, forCall
}

func (a *access) allows(scope hitl.Scope) bool {
	a.mu.Lock()
	has, forCall := a.has, a.forCall
	a.mu.Unlock()
	return slices.Contains(forCall, scope) || has(scope)
}

// dial carries all of the browser's traffic.
func (a *access) dial(ctx context.Context, hostPort string) (net.Conn, error) {
	if strings.HasPrefix(hostPort, nowhere+":") {
		return nil, errors.New("the browser's own services are switched off")
	}
	return egress.Dialer{World: a.world, Online: a.online, Permit: a.permit, Connecting: a.connecting}.Dial(ctx, hostPort)
}

// online keeps an approval of one call to that call in a sandbox, where any program can use the browser and its proxy unasked.
func (a *access) online(hostPort string) error {
	if a.world == proc.Host || a.allows(hitl.Net) || a.allows(egress.ScopeOf(hostPort)) {
		return nil
	}
	return errors.New("the sandbox has no network between calls, unless net is allowed for the task")
}

// permit never asks: a page must not be able to raise prompts.
func (a *access) permit(_ context.Context, scope hitl.Scope) error {
	if a.allows(scope) {
		return nil
	}
	a.notices.add("The page was kept from %s, a private address. Navigate there to ask for it.", scope.Detail())
	return fmt.Errorf("%s is a private address, which needs an approval of its own", scope.Detail())
}

// notices are a few sentences for the next result. The zero value is ready.
type notices struct {
	mu   sync.Mutex
	list []string
}

func (n *notices) add(format string, args ...any) {
	const most = 8
	n.mu.Lock()
	defer n.mu.Unlock()
	if text := fmt.Sprintf(format, args...); len(n.list) < most && !slices.Contains(n.list, text) {
		n.list = append(n.list, text)
	}
}

func (n *notices) take() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	list := n.list
	n.list = nil
	return list
}
