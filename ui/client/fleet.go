package client

import (
	"context"
	"net/url"

	"reins/control"
	"reins/ui/fleet/fleetinfo"
)

// Fleet lists the fleet's workers and tasks.
func (c *Client) Fleet(ctx context.Context) (fleetinfo.Overview, error) {
	return get[fleetinfo.Overview](ctx, c, "fleet")
}

// FleetTask returns one of those tasks.
func (c *Client) FleetTask(ctx context.Context, id string) (fleetinfo.Task, error) {
	return get[fleetinfo.Task](ctx, c, "fleet/tasks/"+url.PathEscape(id))
}

// StopFleet stops all in the fleet that this member may control.
func (c *Client) StopFleet(ctx context.Context) (control.Report, error) {
	return post[control.Report](ctx, c, "fleet/stop-all", struct{}{})
}
