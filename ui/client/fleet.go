package client

import (
	"context"
	"net/url"

	"reins/control"
	"reins/ui/fleet"
)

// Fleet lists the fleet's workers and tasks.
func (c *Client) Fleet(ctx context.Context) (fleet.Overview, error) {
	return get[fleet.Overview](ctx, c, "fleet")
}

// FleetTask returns one of those tasks.
func (c *Client) FleetTask(ctx context.Context, id string) (fleet.Task, error) {
	return get[fleet.Task](ctx, c, "fleet/tasks/"+url.PathEscape(id))
}

// StopFleet stops all in the fleet that this member may control.
func (c *Client) StopFleet(ctx context.Context) (control.Report, error) {
	return post[control.Report](ctx, c, "fleet/stop-all", struct{}{})
}
