package tools

import (
	"context"

	"reins/hitl"
)

// Lasting is something that a tool keeps open between calls, such as a browser. Unlike all
// else of a run, it stays open while the task waits for the person, who may be asked to use it.
type Lasting interface {
	// LeaveOpen says that the run has ended with a question. allowed tells what that run was granted.
	LeaveOpen(allowed func(hitl.Scope) bool)
	// Finish lets it save what it should keep. It is not called at a stop.
	Finish(context.Context)
	// Close ends it at once.
	Close()
}

// Lasting returns what the run has open, and has create make that if there is nothing.
func (r *RunResources) Lasting(create func() Lasting) Lasting {
	r.mu.Lock()
	held := r.lasting
	r.mu.Unlock()
	if held == nil {
		held = create()
		r.Adopt(held)
	}
	return held
}

// Adopt makes something the run's, to end with it.
func (r *RunResources) Adopt(open Lasting) {
	r.mu.Lock()
	r.lasting = open
	r.mu.Unlock()
	r.OnClose(func() {
		if held := r.Disown(); held != nil {
			held.Close()
		}
	})
}

// Disown returns what the run has open, or nil. The caller must then close it.
func (r *RunResources) Disown() Lasting {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.lasting
	r.lasting = nil
	return held
}

// Finish lets what the run has open save its state, ahead of Close.
func (r *RunResources) Finish(ctx context.Context) {
	r.mu.Lock()
	held := r.lasting
	r.mu.Unlock()
	if held != nil && ctx.Err() == nil {
		held.Finish(ctx)
	}
}
