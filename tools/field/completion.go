package field

import (
	"context"
	"errors"
	"sync/atomic"

	"reins/tools"
	"reins/tools/desktop"
)

// lastTyped holds, for each run, the text that its last checked call left in a field with no Enter or Tab after it.
var lastTyped tools.PerRun[atomic.Pointer[uncommitted]]

type uncommitted struct {
	window desktop.WindowID
	text   string
	// secret says that the text must not be quoted.
	secret bool
}

// LeaveUncommitted has RefuseCompletion watch over text that a call has ended with. It may be "".
func LeaveUncommitted(env *tools.Env, text string) {
	lastTyped.Of(env.Resources).Store(&uncommitted{window: env.Aim.Window.ID, text: text, secret: env.Secret})
}

// RefuseCompletion must come before a key that commits a field. In a script it fails if the application has completed
// the text of an earlier step, and the ending still stands selected. It looks only now, as a completion may come late.
func RefuseCompletion(ctx context.Context, env *tools.Env) error {
	last := lastTyped.Of(env.Resources).Swap(nil)
	if last == nil || last.text == "" || last.window != env.Aim.Window.ID || !env.Seat.Scripted() {
		return nil
	}
	quoting := *env
	quoting.Secret = last.secret
	found := NewProofreader(&quoting, env.Aim.Window).compare(ctx, last.text)
	if found.verdict == completed {
		return errors.New(found.words + ", which this step would commit: " + advice)
	}
	return context.Cause(ctx)
}
