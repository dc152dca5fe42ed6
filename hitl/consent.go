package hitl

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"reins/control"
)

// Consent is what one run may do. Its fields are guarded by broker.mu.
type Consent struct {
	broker  *Broker
	taskID  string
	walls   *Walls // nil outside a sandbox; it never changes
	granted map[Scope]bool
	pending *Question // nil unless the run is asking
}

// Question is a Request that has been put to the person.
type Question struct {
	Request
	consent *Consent
	answer  chan Decision
}

func (c *Consent) close() {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	delete(c.broker.consents, c)
	clear(c.granted)
	c.pending = nil
}

// Has reports whether the run holds scope.
func (c *Consent) Has(scope Scope) bool {
	if c.walls.Bars(scope) != nil {
		return false
	}
	if c.walls.frees(scope) {
		return true
	}
	// Covers may look at the disk, so it runs outside the lock that a stop takes.
	return slices.ContainsFunc(c.candidates(scope), func(held Scope) bool { return held.Covers(scope) })
}

// candidates returns the grants that might cover scope.
func (c *Consent) candidates(scope Scope) []Scope {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	if c.granted[scope] {
		return []Scope{scope}
	}
	return slices.Collect(maps.Keys(c.granted))
}

// Confined reports whether the run may send input to some applications, but not to all.
func (c *Consent) Confined() (confined bool) {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	for held := range c.granted {
		confined = confined || held.Kind() == Input
	}
	return confined && !c.granted[Input]
}

// Revoke takes a grant back, and reports whether the run held it.
func (c *Consent) Revoke(scope Scope) bool {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	held := c.granted[scope]
	delete(c.granted, scope)
	return held
}

// Asking reports whether the run waits for an answer.
func (c *Consent) Asking() bool {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	return c.pending != nil
}

// Ask makes request pending, under a new ID.
func (c *Consent) Ask(request Request) *Question {
	request.ID = "a" + strings.ToLower(rand.Text()[:9])
	request.TaskID, request.Warning, request.AskedAt = c.taskID, c.walls.warning(request.Scope), time.Now()
	for _, scope := range request.Also {
		if warning := c.walls.warning(scope); !strings.Contains(request.Warning, warning) {
			request.Warning += " " + warning
		}
	}
	q := &Question{Request: request, consent: c, answer: make(chan Decision, 1)}
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	if _, open := c.broker.consents[c]; open {
		c.pending = q
	}
	return q
}

// Await waits for the answer, with the run's clocks standing still. The error
// is nil only if the call may go ahead: for a denial, or for silence longer
// than limit, pauses aside, it is a Cause. The decision is empty if none was given.
func (q *Question) Await(ctx context.Context, limit time.Duration) (decision Decision, err error) {
	defer control.Waiting(ctx)()
	patience, cancel := control.WithTimeout(ctx, limit, nil)
	defer cancel()
	select {
	case decision = <-q.answer:
	case <-patience.Done():
		decision = q.withdraw()
	}
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case decision == Deny:
		err = &control.Cause{Reason: control.Denied, Message: fmt.Sprintf("the request for %s was denied", q.Scope)}
	case decision == "":
		err = &control.Cause{Reason: control.ApprovalTimeout, Message: fmt.Sprintf("nobody answered the request for %s within %s", q.Scope, limit)}
	}
	return decision, err
}

// withdraw ends the question, and returns an answer that came just before.
func (q *Question) withdraw() Decision {
	q.consent.broker.mu.Lock()
	defer q.consent.broker.mu.Unlock()
	q.consent.pending = nil
	select {
	case decision := <-q.answer:
		return decision
	default:
		return ""
	}
}
