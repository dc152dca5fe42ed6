package api

import (
	"context"
	"slices"
	"time"

	"reins/store"
)

// List adds to this machine's tasks those that it has sent to others.
func (f fleetTasks) List(ctx context.Context, page store.Page) ([]store.Task, error) {
	sent := f.fleet.Sent(ctx)
	before, err := f.pageStart(ctx, &page, sent)
	if err != nil {
		return nil, err
	}
	tasks, err := f.Tasks.List(ctx, page)
	if err != nil {
		return nil, err
	}
	added := 0
	for _, task := range sent {
		if added < page.Limit && (before.IsZero() || task.CreatedAt.Before(before)) && page.Matches(task.Title+"\n"+task.Detail) && isElsewhere(ctx, f.log, task.ID) {
			// The log's order is kept, whatever its clock did.
			at := slices.IndexFunc(tasks, func(listed store.Task) bool { return listed.CreatedAt.Before(task.CreatedAt) })
			if at < 0 {
				at = len(tasks)
			}
			tasks, added = slices.Insert(tasks, at, task), added+1
		}
	}
	return tasks[:min(len(tasks), page.Limit)], nil
}

// pageStart returns the time before which a page's tasks lie, or zero for the first page.
// If the page before ended with another machine's task, it has the page name the log's last one in its place.
func (f fleetTasks) pageStart(ctx context.Context, page *store.Page, sent []store.Task) (time.Time, error) {
	if page.Before == "" {
		return time.Time{}, nil
	}
	last, err := f.log.Task(ctx, page.Before)
	if at := slices.IndexFunc(sent, func(task store.Task) bool { return task.ID == page.Before }); err != nil && at >= 0 {
		last = sent[at]
		page.Before, err = f.log.FirstTaskSince(ctx, last.CreatedAt)
	}
	return last.CreatedAt, err
}
