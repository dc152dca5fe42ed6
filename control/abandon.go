package control

import (
	"context"
	"fmt"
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
		defer func() {
			if p := recover(); p != nil {
				out.err = fmt.Errorf("internal error: %v", p)
			}
			done <- out
		}()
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
