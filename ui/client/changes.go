package client

import (
	"context"
	"net/url"

	"reins/store/changes"
	"reins/ui/wire"
)

// Changes lists what waits for a task.
func (c *Client) Changes(ctx context.Context, id string) (changes.Review, error) {
	return get[changes.Review](ctx, c, taskPath(id)+"/changes")
}

// Diff shows one waiting change.
func (c *Client) Diff(ctx context.Context, id, path string) (changes.Diff, error) {
	return get[changes.Diff](ctx, c, taskPath(id)+"/changes/diff?path="+url.QueryEscape(path))
}

// Keep applies a task's changes at and below the paths, or all if paths is nil.
func (c *Client) Keep(ctx context.Context, id string, paths []string) (changes.Report, error) {
	return post[changes.Report](ctx, c, taskPath(id)+"/keep", wire.Keep{Paths: paths})
}

// Discard drops all that waits for a task.
func (c *Client) Discard(ctx context.Context, id string) (changes.Report, error) {
	return post[changes.Report](ctx, c, taskPath(id)+"/discard", struct{}{})
}

// Undo takes back what was kept, and what file tools wrote.
func (c *Client) Undo(ctx context.Context, id string) (changes.Report, error) {
	return post[changes.Report](ctx, c, taskPath(id)+"/undo", struct{}{})
}
