// Package mcpclient is the planner whose next turn is an MCP client's next call.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/tools"
)

// ErrCancelled fails a call that its client has cancelled.
var ErrCancelled = errors.New("cancelled by the MCP client")

// Options say how a client is served.
type Options struct {
	// Session ends when the client has left.
	Session context.Context
	// IdleAfter is how long after a call the run keeps its desktop.
	IdleAfter time.Duration
	// Holds reports whether the run has a grant.
	Holds func(hitl.Scope) bool
}

// Planner hands a client's calls to the loop one at a time. Any goroutine may call Call.
type Planner struct {
	options  Options
	requests chan *request
	closed   chan struct{}
	cause    error // set before closed is

	// The rest belongs to the run's goroutine.
	tools   tools.Registry
	current *request // nil between two requests
}

// request is one call of the client's, until it has its answer.
type request struct {
	call   planner.Call
	answer chan planner.Result
	// acted is the result of the call itself, while the screenshot that goes with it is being taken.
	acted *planner.Result
}

// New returns a planner that waits for its first call.
func New(options Options) *Planner {
	return &Planner{options: options, requests: make(chan *request), closed: make(chan struct{})}
}

// Call runs one tool, after those that came before it. An action's result carries the screen once it has settled.
func (p *Planner) Call(ctx context.Context, tool string, args json.RawMessage) planner.Result {
	wanted, cancel := context.WithCancelCause(p.options.Session)
	defer cancel(nil)
	unwatch := context.AfterFunc(ctx, func() { cancel(ErrCancelled) })
	defer unwatch()
	if ctx.Err() != nil {
		return planner.Result{Err: ErrCancelled}
	}
	asked := &request{call: planner.Call{Tool: tool, Args: args, Wanted: wanted}, answer: make(chan planner.Result, 1)}
	select {
	case p.requests <- asked:
		return <-asked.answer
	case <-wanted.Done():
		return planner.Result{Err: context.Cause(wanted)}
	case <-p.closed:
		return p.unanswered()
	}
}

func (p *Planner) unanswered() planner.Result {
	return planner.Result{Err: fmt.Errorf("%w; nothing was sent", p.cause)}
}

// Prepare says that a client counts in its screenshots' pixels, and goes on after any failure.
func (p *Planner) Prepare(_ context.Context, offered tools.Registry) (planner.Traits, error) {
	p.tools = offered
	return planner.Traits{Grid: tools.ShotPixels, OutlivesFailures: true}, nil
}

// Next answers the last call, and waits for the next.
func (p *Planner) Next(ctx context.Context, news planner.News) (planner.Turn, error) {
	var idle <-chan time.Time
	if p.current != nil {
		if p.wantsScreenshot(news) {
			p.current.acted = &news.Results[0]
			return planner.Turn{Calls: []planner.Call{{Tool: "screenshot", Wanted: p.current.call.Wanted, Optional: true}}}, nil
		}
		p.answer(news)
		idle = time.After(p.options.IdleAfter)
	}
	defer control.Waiting(ctx)()
	select {
	case p.current = <-p.requests:
		return planner.Turn{Calls: []planner.Call{p.current.call}}, nil
	case <-idle:
		return planner.Turn{Idle: true}, nil
	case <-p.options.Session.Done():
		return planner.Turn{Done: true}, nil
	case <-ctx.Done():
		return planner.Turn{}, context.Cause(ctx)
	}
}

// wantsScreenshot reports whether the call that has just ended may have changed what the screen shows.
func (p *Planner) wantsScreenshot(news planner.News) bool {
	if p.current.acted != nil || news.Observed != nil || len(news.Results) == 0 || !p.options.Holds(hitl.Screen) {
		return false
	}
	result := news.Results[0]
	if result.Look != planner.LookAsUsual {
		return result.Look == planner.LookAnyway
	}
	tool, _ := p.tools.Find(p.current.call.Tool) // an unknown one has failed
	return result.Err == nil && tool.ChangesScreen()
}

// answer gives the client the result of its call, with the picture that goes with it.
func (p *Planner) answer(news planner.News) {
	asked := p.current
	p.current = nil
	switch {
	case asked.acted != nil && len(news.Results) > 0:
		// The result's own words already say how the screen stands.
		result := *asked.acted
		result.Picture = news.Results[0].Picture
		asked.answer <- result
	case asked.acted != nil:
		asked.answer <- *asked.acted
	case len(news.Results) == 0:
		asked.answer <- p.unanswered()
	case news.Observed != nil:
		result := news.Results[0]
		result.Picture = news.Observed.Picture
		asked.answer <- result
	default:
		asked.answer <- news.Results[0]
	}
}

// Close answers the call under way, and fails those that wait.
func (p *Planner) Close(unheard planner.News, cause error) {
	p.cause = cause
	if cause == nil {
		p.cause = context.Cause(p.options.Session)
	}
	if p.current != nil {
		p.answer(unheard)
	}
	close(p.closed)
}
