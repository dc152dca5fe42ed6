package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"reins/agent"
	"reins/hitl"
	"reins/ui/fleet/fleetinfo"
)

// The server lets a worker answer each order once, with one message of a limited size. A call's response
// may take longer than an order may, or be larger. So the worker keeps it, and the caller fetches it in parts.
const (
	// partWait is how long a worker waits for a response before it has the caller ask again.
	partWait = callLimit / 2
	// responseKeptFor is how long a finished response waits for a caller that may have gone.
	responseKeptFor = time.Minute
	maxOpenCalls    = 32
)

// callPart is a piece of a response. Its status is 0 while the worker is still at work.
type callPart struct {
	fleetinfo.Response
	// More names the call while there is more to fetch.
	More string `json:"more,omitempty"`
}

// Call has the worker that has a task's log answer a request about it. It returns fleetinfo.ErrNotBegun if none has.
func (m *Member) Call(ctx context.Context, id string, call fleetinfo.Call) (whole fleetinfo.Response, err error) {
	task, err := m.controllableTask(ctx, id)
	if err != nil {
		return whole, err
	}
	worker := task.LogHolder()
	if worker == "" {
		return whole, fleetinfo.ErrNotBegun
	}
	for next := (order{Do: doCall, turn: latestTurn(task), Call: &call}); ; {
		told, err := m.ask(ctx, worker, next)
		if err == nil && (told.Part == nil || len(whole.Body) > fleetinfo.MaxResponseBytes) {
			err = fmt.Errorf("the worker %s gave no proper answer", worker)
		}
		if err != nil {
			return whole, &agent.Refusal{Kind: agent.NotNow, Err: err}
		}
		whole.Status, whole.Header, whole.Body = told.Part.Status, told.Part.Header, append(whole.Body, told.Part.Body...)
		if told.Part.More == "" {
			return whole, nil
		}
		next = order{Do: doCall, turn: next.turn, More: told.Part.More}
	}
}

// AnswerCalls gives the worker what answers calls. It is made after the fleet has been joined.
func (m *Member) AnswerCalls(handler fleetinfo.CallHandler) {
	calls := &m.worker.calls
	calls.mu.Lock()
	defer calls.mu.Unlock()
	calls.handler = handler
}

// openCalls are those whose responses a worker has not sent whole.
type openCalls struct {
	mu      sync.Mutex
	handler fleetinfo.CallHandler
	byName  map[string]*openCall
}

type openCall struct {
	caller string
	// done is closed once rest is set.
	done chan struct{}
	rest fleetinfo.Response
}

// answerCall begins a call or goes on with one, and returns the next part of its response.
func (w *worker) answerCall(caller string, o order) (answer, error) {
	name := o.More
	if o.Call != nil {
		if o.Call.Method != http.MethodGet && w.Suspended() {
			return answer{}, fmt.Errorf("%s %s", w.Name, isSuspended)
		}
		name = rand.Text()
		permits := func(scope hitl.Scope) error { return w.Runner.Permits(w.policyFor(o.ID), scope) }
		err := w.calls.begin(name, caller, func(handler fleetinfo.CallHandler) fleetinfo.Response { return handler(w.ctx, o.ID, *o.Call, permits) })
		if err != nil {
			return answer{}, fmt.Errorf("%s %w", w.Name, err)
		}
	}
	// Base64 takes four bytes for three, and the headers need some room too.
	part, err := w.calls.nextPart(name, caller, int(w.conn.MaxPayload())/2)
	return answer{Part: &part}, err
}

func (c *openCalls) begin(name, caller string, respond func(fleetinfo.CallHandler) fleetinfo.Response) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	handler := c.handler
	if handler == nil || len(c.byName) >= maxOpenCalls {
		return errors.New("is busy: try again")
	}
	call := &openCall{caller: caller, done: make(chan struct{})}
	c.byName[name] = call
	go func() {
		call.rest = respond(handler)
		close(call.done)
		time.AfterFunc(responseKeptFor, func() { c.forget(name) })
	}()
	return nil
}

func (c *openCalls) forget(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byName, name)
}

func (c *openCalls) nextPart(name, caller string, size int) (callPart, error) {
	c.mu.Lock()
	call := c.byName[name]
	c.mu.Unlock()
	if call == nil || call.caller != caller {
		return callPart{}, errors.New("the worker no longer has its answer: ask again")
	}
	select {
	case <-call.done:
	case <-time.After(partWait):
		return callPart{More: name}, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	part := callPart{Response: call.rest}
	if len(part.Body) > size {
		part.Body, call.rest.Body, part.More = part.Body[:size], part.Body[size:], name
	} else {
		delete(c.byName, name)
	}
	return part, nil
}
