package store

// Events that tell what a stop left behind.
const (
	// NotSent lists planned calls that were never begun, one to a line.
	NotSent EventType = "not_sent"
	// ScreenAtStop follows its run's run_finished, which does not wait for a picture. It has no status.
	ScreenAtStop EventType = "screen_at_stop"
)

// AddScreenAtStop stores the screen as a stop left it, unless the task has been deleted since.
func (s *Store) AddScreenAtStop(taskID string, run int, picture Picture) error {
	return s.write(func(b *batch) {
		var exists bool
		exists, b.err = first(b.ctx, b.tx, scanValue[bool], `SELECT EXISTS (SELECT 1 FROM tasks WHERE id = ?)`, taskID)
		if exists {
			b.event(Event{Type: ScreenAtStop, TaskID: taskID, Run: run, Screenshot: b.picture(taskID, &picture)})
		}
	})
}
