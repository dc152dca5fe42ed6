package client

import (
	"context"

	"reins/agent/output"
)

// Output returns what a script's output steps have given so far.
func (c *Client) Output(ctx context.Context, id string) (output.Table, error) {
	return get[output.Table](ctx, c, taskPath(id)+"/output?format=json")
}
