package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"reins/agent/planner"
)

// KeepWaiting is the tool by which a client comes back to a pending call.
const KeepWaiting = "keep_waiting"

var errNothingPending = errors.New("no call is pending: its result was given already, or it ended with an earlier connection. Check what it did before you make it again")

// Session answers each of a client's requests before the client would give up on it. A call
// that has not ended by then stays pending, and a later request collects its result.
type Session struct {
	turn chan struct{} // holds a value while a request is being served
	// pending is the call whose result the client has not had, or nil. It belongs to the request whose turn it is.
	pending *call
}

// NewSession returns a session with no call pending.
func NewSession() *Session { return &Session{turn: make(chan struct{}, 1)} }

// Call serves one request. The end of ctx halts the call that it waits for.
func (s *Session) Call(ctx context.Context, run Run, tool string, args json.RawMessage) planner.Result {
	arrived, limit := time.Now(), time.After(run.Limit)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-limit:
		return planner.Result{Err: errors.New("not done, as an earlier call is still under way: make it again once that one has ended")}
	case <-ctx.Done():
		return planner.Result{Err: ErrCancelled}
	}
	earlier := s.pending
	switch {
	case ctx.Err() != nil:
		return planner.Result{Err: ErrCancelled}
	case tool == KeepWaiting:
		return s.keepWaiting(ctx, limit, args)
	case earlier == nil:
		return s.await(ctx, limit, start(run, tool, args))
	// A request that was sent together with the pending one counts on its effect, and is no repeat of it.
	case !arrived.After(earlier.told):
		return notDone(earlier)
	case earlier.is(tool, args):
		return s.keepWaiting(ctx, limit, nil)
	case earlier.isDone(), run.ReadOnly(tool) && earlier.isIdle():
		news := s.endPending()
		return withNews(news, s.await(ctx, limit, start(run, tool, args)))
	// A client may be going through calls that were planned together, so one that acts must not overtake the pending one.
	default:
		return notDone(earlier)
	}
}

// Refuse answers a request that has no run to go to, as after a stop, and tells what became of a pending call.
func (s *Session) Refuse(why error) planner.Result {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return withNews(s.endPending(), planner.Result{Err: why})
	default: // the request whose turn it is will tell of it
		return planner.Result{Err: why}
	}
}

func (s *Session) keepWaiting(ctx context.Context, limit <-chan time.Time, args json.RawMessage) planner.Result {
	var asked struct{ Cancel bool }
	if len(args) > 0 && json.Unmarshal(args, &asked) != nil {
		return planner.Result{Err: errors.New("cancel must be true or false")}
	}
	c := s.takePending()
	switch {
	case c == nil:
		return planner.Result{Err: errNothingPending}
	case asked.Cancel:
		return c.end()
	}
	c.rejoin()
	return s.await(ctx, limit, c)
}

// await returns the call's result, or at the limit leaves it pending. That is
// an error, so that a program which knows nothing of this never takes it for done.
func (s *Session) await(ctx context.Context, limit <-chan time.Time, c *call) planner.Result {
	select {
	case <-c.done:
		return c.result
	case <-ctx.Done():
		return c.end()
	case <-limit:
		c.leave()
		s.pending = c
		return planner.Result{Err: errors.New("pending: " + c.pending())}
	}
}

func (s *Session) takePending() *call {
	c := s.pending
	s.pending = nil
	return c
}

// endPending ends the pending call, and words how it went. It returns "" if there is none.
func (s *Session) endPending() string {
	c := s.takePending()
	if c == nil {
		return ""
	}
	result := c.end()
	if result.Err != nil {
		return fmt.Sprintf("[The earlier call of %s failed: %v]", c.tool, result.Err)
	}
	return fmt.Sprintf("[The earlier call of %s has succeeded. %s]", c.tool, result.Text)
}

func notDone(earlier *call) planner.Result {
	return planner.Result{Err: errors.New("not done, as an earlier call is pending: " + earlier.pending())}
}

func withNews(news string, result planner.Result) planner.Result {
	switch {
	case news == "":
	case result.Err != nil:
		result.Err = fmt.Errorf("%w\n%s", result.Err, news)
	default:
		result.Text = strings.TrimSpace(result.Text + "\n" + news)
	}
	return result
}
