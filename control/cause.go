// Package control decides whether a run may go on: its state, its clocks, the
// registry that stops every run at once, and the gate that all input passes.
// Nothing here waits on a database, a network or a tool.
package control

import (
	"context"
	"fmt"
	"time"
)

// Reason says why a run ended early. The values are part of the API.
type Reason string

// The reasons for which a run ends early.
const (
	UserStop        Reason = "user_stop"
	Shutdown        Reason = "shutdown"
	Denied          Reason = "denied"
	ApprovalTimeout Reason = "approval_timeout"
	Timeout         Reason = "timeout"
	LogFailed       Reason = "log_failed"
	Failure         Reason = "error"
)

// Cause is the error with which a run's or a call's context is cancelled.
type Cause struct {
	Reason  Reason
	Message string
}

func (c *Cause) Error() string { return c.Message }

// IsStop tells a deliberate end from a failure.
func (c *Cause) IsStop() bool {
	switch c.Reason {
	case UserStop, Shutdown, Denied, ApprovalTimeout:
		return true
	default:
		return false
	}
}

// StoppedBy is the cause for a person's stop; trigger names what they used.
func StoppedBy(trigger string) *Cause {
	return &Cause{Reason: UserStop, Message: "stopped by " + trigger}
}

func expired(clock string, limit time.Duration) *Cause {
	return &Cause{Reason: Timeout, Message: fmt.Sprintf("the %s clock ran out after %s", clock, limit)}
}

// Sleep waits for d, or returns the cause that ended ctx first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
