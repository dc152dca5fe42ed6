package agent

import (
	"context"
	"errors"
)

// A client may stay connected for days, and a draft cannot be kept while it is mounted. So a keep or a
// discard completes the task of a client that is between calls, and its next call starts another.

var errReviewed = errors.New("your user is reviewing the sandbox's changes: make the call again")

// newSandboxNews comes before the result of a client's first call after a review.
const newSandboxNews = "[Your user has kept or discarded changes. This call ran in a new sandbox, with the folders as they now are and no program open.]"

// idleClient returns the task's run if it is that of an MCP client in a sandbox, between two calls. Otherwise it returns nil.
func (r *Runner) idleClient(id string) *run {
	live := r.find(id)
	if live == nil || live.client == nil || !live.plan.Sandbox || !live.client.requests.Idle() {
		return nil
	}
	return live
}

// completeIdleClient waits for the end of such a run, whose programs get their time to finish. It leaves any other task alone.
func (r *Runner) completeIdleClient(ctx context.Context, id string) {
	live := r.idleClient(id)
	if live == nil {
		return
	}
	live.client.endForReview(live)
	select {
	case <-live.done:
	case <-ctx.Done():
	}
}

func (s *ClientSession) endForReview(live *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run == live {
		s.endRun(errReviewed)
		s.reviewed.Store(true)
	}
}
