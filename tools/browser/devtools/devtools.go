// Package devtools speaks the Chrome DevTools Protocol over a pipe.
//
// chromedp's own client drops the messages of every session that the browser attaches by itself. Those are
// the only way to be in a pop-up or a cross-origin frame before its first script runs.
package devtools

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
)

// ErrClosed is the answer to every command once the browser has gone.
var ErrClosed = errors.New("the browser has been closed")

// lenient lets a page's text through that holds half a surrogate pair.
var lenient = jsonv2.AllowInvalidUTF8(true)

// Refusal is the browser's own answer that a command failed.
type Refusal struct {
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

// Event is something that the browser reports. Session is empty if it comes from the browser itself.
type Event struct {
	Session string
	Method  string
	params  jsonv2.Value
}

// On calls handle if the event is of that kind.
func On[E any](event Event, kind cdp.Event[E], handle func(E)) {
	var params E
	if event.Method == kind.Method && jsonv2.Unmarshal(event.params, &params, lenient) == nil {
		handle(params)
	}
}

type message struct {
	ID      int          `json:"id,omitzero"`
	Session string       `json:"sessionId,omitzero"`
	Method  string       `json:"method,omitzero"`
	Params  jsonv2.Value `json:"params,omitzero"`
	Result  jsonv2.Value `json:"result,omitzero"`
	Error   *Refusal     `json:"error,omitzero"`
}

// Conn is the connection to one browser. Any goroutine may use it.
type Conn struct {
	pipe    io.ReadWriter
	closed  chan struct{}
	writing sync.Mutex

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan message
}

// NewConn returns a connection that gets no answers until Serve is called.
func NewConn(pipe io.ReadWriter) *Conn {
	return &Conn{pipe: pipe, closed: make(chan struct{}), waiting: map[int]chan message{}}
}

// Serve reads until the pipe ends. It hands over events in their order, and before any later answer.
// handle may send commands, but must not wait for their answers.
func (c *Conn) Serve(handle func(Event)) {
	defer close(c.closed)
	reader := bufio.NewReaderSize(c.pipe, 1<<16)
	for {
		data, err := reader.ReadBytes(0)
		if err != nil {
			return
		}
		var m message
		if jsonv2.Unmarshal(data[:len(data)-1], &m, lenient) != nil {
			continue
		}
		if m.Method != "" {
			handle(Event{Session: m.Session, Method: m.Method, params: m.Params})
			continue
		}
		c.mu.Lock()
		answer := c.waiting[m.ID]
		delete(c.waiting, m.ID)
		c.mu.Unlock()
		if answer != nil {
			answer <- m
		}
	}
}

// Closed is closed once the browser has gone.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Session is where commands go: a tab, a frame that has a process of its own, or with no ID the browser.
type Session struct {
	Conn *Conn
	ID   string
}

// Answer is that of a command which has been sent.
type Answer[R any] struct {
	conn    *Conn
	arrived chan message
	err     error
}

// Send writes a command, and does not wait. A session carries commands out in the order in which they were sent.
func Send[P, R any](to Session, command cdp.Command[P, R], params P) Answer[R] {
	c := to.Conn
	answer := Answer[R]{conn: c, arrived: make(chan message, 1)}
	m := message{Session: to.ID, Method: command.Method}
	m.Params, answer.err = jsonv2.Marshal(params, lenient)
	if answer.err != nil {
		return answer
	}
	c.mu.Lock()
	c.lastID++
	m.ID = c.lastID
	c.waiting[m.ID] = answer.arrived
	c.mu.Unlock()
	data, _ := jsonv2.Marshal(m, lenient) // its parameters are JSON already
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.pipe.Write(append(data, 0)); err != nil {
		answer.err = ErrClosed
	}
	return answer
}

// Wait returns the command's result, or the cause of ctx's end.
func (a Answer[R]) Wait(ctx context.Context) (result R, err error) {
	if a.err != nil {
		return result, a.err
	}
	select {
	case <-ctx.Done():
		return result, context.Cause(ctx)
	case <-a.conn.closed:
		return result, ErrClosed
	case m := <-a.arrived:
		if m.Error != nil {
			return result, m.Error
		}
		err = jsonv2.Unmarshal(m.Result, &result, lenient)
		return result, err
	}
}

// Call sends a command, and waits for its result.
func Call[P, R any](ctx context.Context, to Session, command cdp.Command[P, R], params P) (R, error) {
	if ctx.Err() != nil {
		return *new(R), context.Cause(ctx)
	}
	return Send(to, command, params).Wait(ctx)
}
