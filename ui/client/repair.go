package client

import (
	"context"
	"net/http"

	"reins/agent/export"
)

// Repair returns what a model did in the place of a script's steps, as a change to that script.
func (c *Client) Repair(ctx context.Context, id string) (export.Repair, error) {
	return exchange[export.Repair](ctx, c, http.MethodGet, taskPath(id)+"/repair", nil)
}
