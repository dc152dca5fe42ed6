package browser

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"reins/hitl"
)

// access decides which private addresses the browser may reach.
type access struct {
	notices *notices

	mu  sync.Mutex
	has func(hitl.Scope) bool
	// forCall is an address that was allowed for the call under way only.
	forCall hitl.Scope
}

func (a *access) set(has func(hitl.Scope) bool, forCall hitl.Scope) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.has, a.forCall = has, forCall
}

// permit never asks: a page must not be able to raise prompts.
func (a *access) permit(_ context.Context, scope hitl.Scope) error {
	a.mu.Lock()
	has, forCall := a.has, a.forCall
	a.mu.Unlock()
	if scope == forCall || has(scope) {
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
