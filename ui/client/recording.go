package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"

	"reins/agent/record"
	"reins/ui/wire"
)

// Record starts a recording that lasts no longer than this process. The caller must call discard.
func (c *Client) Record(ctx context.Context, task string) (status record.Status, discard func(), err error) {
	request, err := jsonRequest(ctx, c, "recording", record.Request{Task: task, Attached: true, PID: os.Getpid()})
	if err != nil {
		return status, nil, err
	}
	response, err := c.do(request) //nolint:bodyclose // discard closes it
	if err != nil {
		return status, nil, err
	}
	discard = func() {
		// Hanging up would do, but the daemon might not have noticed before the next command starts.
		_, _ = exchange[wire.Done](ctx, c, http.MethodDelete, "recording?id="+url.QueryEscape(status.ID), nil)
		_ = response.Body.Close()
	}
	if err := json.NewDecoder(response.Body).Decode(&status); err != nil {
		_ = response.Body.Close()
		return status, nil, err
	}
	return status, discard, nil
}

// Recording returns the state of the latest recording.
func (c *Client) Recording(ctx context.Context) (record.Status, error) {
	return get[record.Status](ctx, c, "recording")
}

// FinishRecording ends the recording, and returns it with its review.
func (c *Client) FinishRecording(ctx context.Context) (record.Status, error) {
	return post[record.Status](ctx, c, "recording/finish", struct{}{})
}

// RecordedScript returns the script of the recording that is in review.
func (c *Client) RecordedScript(ctx context.Context, choices record.Choices) (string, error) {
	recorded, err := post[wire.RecordedScript](ctx, c, "recording/script", choices)
	return recorded.Script, err
}
