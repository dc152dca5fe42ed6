package store

import (
	"context"
	"database/sql"
)

// StopScreen is the screen as a stop left it. No event tells of it: a run's last event
// is run_finished, which must not wait for a picture.
type StopScreen struct {
	Run        int        `json:"run"`
	Screenshot Screenshot `json:"screenshot"`
}

// AddStopScreen stores the picture of a run's stop, unless the task has been deleted since.
func (s *Store) AddStopScreen(taskID string, run int, picture Picture) error {
	return s.write(func(b *batch) {
		var exists bool
		exists, b.err = first(b.ctx, b.tx, scanValue[bool], `SELECT EXISTS (SELECT 1 FROM tasks WHERE id = ?)`, taskID)
		if exists {
			b.exec(`INSERT INTO task_stop_screens (task_id, run, screenshot) VALUES (?, ?, ?)`, taskID, run, b.picture(taskID, &picture).ID)
		}
	})
}

// StopScreens returns a task's, in the order of its runs.
func (s *Store) StopScreens(ctx context.Context, taskID string) ([]StopScreen, error) {
	return collect(ctx, &s.reads, func(rows *sql.Rows, stop *StopScreen) error {
		shot := &stop.Screenshot
		return rows.Scan(&stop.Run, &shot.ID, &shot.X, &shot.Y, &shot.Width, &shot.Height)
	}, `SELECT t.run, p.id, p.x, p.y, p.width, p.height FROM task_stop_screens t JOIN screenshots p ON p.id = t.screenshot WHERE t.task_id = ? ORDER BY t.run`, taskID)
}
