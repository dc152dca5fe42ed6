package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"reins/control"
)

const (
	// probeInterval is how often the daemon is probed while a request is open.
	probeInterval = time.Second
	// maxSilentProbes is a count, not a duration, as this process may itself have been suspended.
	maxSilentProbes = 4
)

// ErrFrozen ends a request to a daemon that gives no sign of life.
var ErrFrozen = errors.New("the daemon does not answer: `reins stop` ends it, with all its tasks")

// cancelIfFrozen ends the returned context with ErrFrozen if the daemon is frozen. A
// plain time limit would also cut off a slow export, or an event stream.
func (c *Client) cancelIfFrozen(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for control.Sleep(ctx, probeInterval) == nil {
			if c.isFrozen(ctx) {
				cancel(ErrFrozen)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (c *Client) isFrozen(ctx context.Context) bool {
	for range maxSilentProbes {
		if !errors.Is(c.probe(ctx), context.DeadlineExceeded) {
			return false
		}
	}
	return true
}

// probe sends "OPTIONS *", which net/http answers without calling any handler.
func (c *Client) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeInterval)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodOptions, c.daemon.URL, nil)
	if err != nil {
		return err
	}
	request.URL.Opaque = "*"
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// watchedBody keeps the watch up until an answer has been read.
type watchedBody struct {
	io.ReadCloser
	done func()
}

func (b watchedBody) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}
