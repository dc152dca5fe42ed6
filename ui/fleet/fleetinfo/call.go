package fleetinfo

import (
	"context"

	"reins/hitl"
)

// MaxResponseBytes bounds the body of a Response.
const MaxResponseBytes = 64 << 20

// Call is a request to the API about one task, on its way to the worker that has the task's log.
type Call struct {
	Method string `json:"method"`
	// Target is the path and the query that follow /api/tasks/ID/.
	Target      string `json:"target"`
	IfNoneMatch string `json:"if_none_match,omitempty"`
	Body        []byte `json:"body,omitempty"`
}

// Response is the worker's answer to a Call.
type Response struct {
	Status int                 `json:"status"`
	Header map[string][]string `json:"header,omitempty"`
	Body   []byte              `json:"body,omitempty"`
}

// CallHandler answers a call about a task. permits fails for a scope that the worker allows no remote task.
type CallHandler func(ctx context.Context, taskID string, call Call, permits func(hitl.Scope) error) Response
