package agent

import "context"

// LoggedRequest returns a task's request as the log has kept it: with no permission, and with its secrets left out or masked.
func (r *Runner) LoggedRequest(ctx context.Context, id string) (Request, error) {
	return r.requestOf(ctx, id)
}
