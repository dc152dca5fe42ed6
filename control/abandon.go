package control

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// AbandonAfter is how long work may ignore its context before it is left behind.
const AbandonAfter = 25 * time.Millisecond

// Abandonable runs work, but returns within AbandonAfter of ctx's end whether
// or not work has. A panic in work becomes an error.
func Abandonable[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var out outcome
		defer func() { done <- out }()
		defer RecoverAs(&out.err)
		out.value, out.err = work()
	}()
	select {
	case out := <-done:
		return out.value, out.err
	case <-ctx.Done():
	}
	select {
	case out := <-done:
		return out.value, out.err
	case <-time.After(AbandonAfter):
		var none T
		return none, context.Cause(ctx)
	}
}

// RecoverAs turns a panic into an error. It must be deferred. The stack goes to the daemon's own log.
func RecoverAs(err *error) {
	if p := recover(); p != nil {
		slog.Error("a panic was recovered", "panic", p, "stack", string(debug.Stack()))
		*err = fmt.Errorf("internal error: %v", p)
	}
}
