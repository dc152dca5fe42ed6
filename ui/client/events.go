package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"reins/store"
)

// Events is an open event stream.
type Events struct {
	// LastID is where to resume if the stream breaks.
	LastID int64
	body   io.ReadCloser
	lines  *bufio.Reader
}

// FromNow is the place to begin that leaves out the past of the stream of all tasks.
const FromNow = -1

// Events opens one task's stream, or with no ID all tasks', after an event's ID.
func (c *Client) Events(ctx context.Context, taskID string, after int64) (*Events, error) {
	query := url.Values{"task": {taskID}}
	if after != FromNow {
		query.Set("after", strconv.FormatInt(after, 10))
	}
	response, err := c.send(ctx, http.MethodGet, "events?"+query.Encode(), nil) //nolint:bodyclose // Close does
	if err != nil {
		return nil, err
	}
	return &Events{LastID: after, body: response.Body, lines: bufio.NewReader(response.Body)}, nil
}

// Next waits for the next event.
func (e *Events) Next() (event store.Event, err error) {
	for id := e.LastID; ; {
		line, err := e.lines.ReadBytes('\n')
		if err != nil {
			return event, err
		}
		if text, ok := bytes.CutPrefix(line, []byte("id: ")); ok {
			if id, err = strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64); err != nil {
				return event, err
			}
		} else if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			e.LastID = id
			err = json.Unmarshal(data, &event)
			return event, err
		}
	}
}

// Close ends the stream.
func (e *Events) Close() error { return e.body.Close() }
