package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"reins/agent/planner"
	"reins/control"
)

// abandonAfter is how long a call that could go on waits for its client to come back. It keeps the desktop from other tasks meanwhile.
const abandonAfter = 2 * time.Minute

var errAbandoned = fmt.Errorf("cancelled, as the MCP client did not come back for it within %s", abandonAfter)

// Run is the run in which a session's calls are made.
type Run struct {
	Planner *Planner
	Control *control.Run
	// Limit is how long a client is kept waiting for an answer.
	Limit time.Duration
	// ReadOnly reports whether a tool only looks.
	ReadOnly func(tool string) bool
	// Obstacle says what keeps the call under way from ending.
	Obstacle func() Obstacle
}

// Obstacle is what a call waits for.
type Obstacle struct {
	// Words follow the tool's name, as in "is still running".
	Words string
	// Idle says that no action is in progress, so cancelling the call cuts nothing short.
	Idle bool
}

// call is a tool call, which may outlast the request that made it.
type call struct {
	tool   string
	args   json.RawMessage
	run    Run
	cancel context.CancelCauseFunc
	done   chan struct{}
	result planner.Result // set before done is closed

	// The rest is set each time that the client is told that the call is pending.
	told    time.Time
	rounds  int
	barrier *control.Barrier
	// returned is closed when the client comes back.
	returned chan struct{}
}

func start(run Run, tool string, args json.RawMessage) *call {
	ctx, cancel := context.WithCancelCause(context.Background())
	c := &call{tool: tool, args: args, run: run, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer cancel(nil)
		c.result = run.Planner.Call(ctx, tool, args)
		if errors.Is(context.Cause(ctx), errAbandoned) && c.result.Err != nil {
			c.result.Err = fmt.Errorf("%w: %w", errAbandoned, c.result.Err)
		}
	}()
	return c
}

// is reports whether a request repeats the call, in whatever order it has the arguments.
func (c *call) is(tool string, args json.RawMessage) bool {
	var first, second any
	_, _ = json.Unmarshal(c.args, &first), json.Unmarshal(args, &second) // a call may have none
	return tool == c.tool && reflect.DeepEqual(first, second)
}

// leave lets the call finish the action in progress, and begin no other until the client is back.
func (c *call) leave() {
	barrier, returned := c.run.Control.SetBarrier(), make(chan struct{})
	c.told, c.rounds, c.barrier, c.returned = time.Now(), c.rounds+1, barrier, returned
	go func() {
		var abandoned <-chan time.Time
		for reached := barrier.Reached(); ; {
			select {
			case <-reached:
				reached, abandoned = nil, time.After(abandonAfter)
			case <-abandoned:
				c.cancel(errAbandoned)
			case <-c.done:
				barrier.Lift()
				return
			case <-returned:
				return
			}
		}
	}()
}

// rejoin lets a call that was left go on.
func (c *call) rejoin() {
	close(c.returned)
	c.barrier.Lift()
}

// end cancels the call unless it is done, and returns its result.
func (c *call) end() planner.Result {
	c.cancel(nil)
	<-c.done
	return c.result
}

func (c *call) isDone() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// isIdle reports whether a call that was left can be ended without cutting an action short.
func (c *call) isIdle() bool {
	select {
	case <-c.barrier.Reached():
		return true
	default:
		return c.run.Obstacle().Idle
	}
}

// pending words how the call stands, and how to go on. The round changes from one
// answer to the next, as some clients end a model that makes the same call five times.
func (c *call) pending() string {
	return fmt.Sprintf(`%s %s. Call %s with {"round":%d} to wait on and get its result, or with {"cancel":true} to give it up.`,
		c.tool, c.run.Obstacle().Words, KeepWaiting, c.rounds)
}
