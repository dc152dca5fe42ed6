package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/r3labs/sse/v2"
	"gopkg.in/cenkalti/backoff.v1"

	"reins/store"
)

// FromNow is given in place of an event's ID, to leave out the past of the stream of all tasks.
const FromNow = -1

// Events is an open event stream. It does not reconnect: only its caller can
// tell whether a daemon that has gone is worth waiting for.
type Events struct {
	// LastID is where to resume if the stream breaks.
	LastID int64

	cancel   context.CancelFunc
	messages chan *sse.Event // closed when the stream has ended
	err      error           // why it ended; set before messages is closed
}

// Events opens one task's stream, or with no ID all tasks', after an event's ID.
func (c *Client) Events(ctx context.Context, taskID string, after int64) (*Events, error) {
	query := url.Values{"task": {taskID}}
	if after != FromNow {
		query.Set("after", strconv.FormatInt(after, 10))
	}
	transport := streamTransport{client: c, opened: make(chan error, 1)}
	// An event holds a step's whole action, which can be far above the default limit of 64 KiB.
	subscriber := sse.NewClient(c.daemon.URL+"/api/events?"+query.Encode(), sse.ClientMaxBufferSize(math.MaxInt))
	subscriber.Connection = &http.Client{Transport: transport}
	// The default is to retry for 15 minutes, even after ctx has ended.
	subscriber.ReconnectStrategy = &backoff.StopBackOff{}

	ctx, cancel := context.WithCancel(ctx)
	events := &Events{LastID: after, cancel: cancel, messages: make(chan *sse.Event)}
	go func() {
		events.receive(ctx, subscriber)
		transport.report(events.err) // in case the library gave up before it made a request
	}()
	if err := <-transport.opened; err != nil {
		events.Close()
		return nil, err
	}
	return events, nil
}

// receive uses the library's callback form, as its channel form leaks a goroutine when it is cancelled.
func (e *Events) receive(ctx context.Context, subscriber *sse.Client) {
	defer close(e.messages)
	err := subscriber.SubscribeRawWithContext(ctx, func(message *sse.Event) {
		// The library also delivers a heartbeat, and an event that was cut off after its ID.
		if len(message.Data) > 0 {
			e.messages <- message
		}
	})
	e.err = cmp.Or(err, context.Cause(ctx), io.EOF)
}

// Next waits for the next event.
func (e *Events) Next() (event store.Event, err error) {
	message, open := <-e.messages
	if !open {
		return event, e.err
	}
	if len(message.ID) > 0 {
		id, err := strconv.ParseInt(string(message.ID), 10, 64)
		if err != nil {
			return event, err
		}
		e.LastID = id
	}
	err = json.Unmarshal(message.Data, &event)
	return event, err
}

// Close ends the stream, and waits for its goroutines. It must always be called.
func (e *Events) Close() {
	e.cancel()
	for range e.messages { // the subscriber returns only once it has handed over what it had read
	}
}

// streamTransport sends the library's request as the client sends any other:
// with the token, and under watch for a frozen daemon.
type streamTransport struct {
	client *Client
	opened chan error // holds how the request went
}

func (t streamTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	t.client.setHeaders(request)
	response, err := t.client.do(request)
	t.report(err)
	if err != nil {
		return nil, err
	}
	response.Body = &wholeLines{Closer: response.Body, source: bufio.NewReader(response.Body)}
	return response, nil
}

// report keeps the first outcome, and never blocks.
func (t streamTransport) report(err error) {
	select {
	case t.opened <- err:
	default:
	}
}

// wholeLines yields at most one line for each Read, and drops a last line that is incomplete.
// The library would take a cut-off event for a whole one. It also searches all of
// its buffer after each read and each event, which takes quadratic time on larger reads.
type wholeLines struct {
	io.Closer
	source *bufio.Reader
	rest   []byte // of the current line
}

func (l *wholeLines) Read(p []byte) (int, error) {
	if len(l.rest) == 0 {
		line, err := l.source.ReadBytes('\n')
		if err != nil {
			return 0, err
		}
		l.rest = line
	}
	n := copy(p, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}
