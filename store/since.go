package store

import (
	"context"
	"errors"
	"time"
)

// FirstTaskSince returns the ID of the first task that was created at or after a time, or "" if there is none.
func (s *Store) FirstTaskSince(ctx context.Context, since time.Time) (string, error) {
	id, err := first(ctx, &s.reads, scanValue[string], `SELECT id FROM tasks WHERE created_at >= ? ORDER BY seq LIMIT 1`, since.UnixMicro())
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return id, err
}
