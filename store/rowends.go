package store

import (
	"context"
	"database/sql"
)

// RowEnd is a row's outcome, with the error of its last step.
type RowEnd struct {
	Row
	Error string
}

// RowEnds returns the rows that a task has begun. It reads one step of each, and so is cheap enough to call during a long run.
func (s *Store) RowEnds(ctx context.Context, task Task) ([]RowEnd, error) {
	// SQLite takes the other columns from the step that has the maximum.
	steps, err := collect(ctx, &s.reads, func(rows *sql.Rows, step *Step) error {
		return rows.Scan(&step.N, &step.Run, &step.Row, &step.EndsRow, &step.Status, &step.Error)
	}, `SELECT max(n), run, row, ends_row, status, error FROM task_steps WHERE task_id = ? AND row > 0 AND depth = 0 GROUP BY row ORDER BY row`, task.ID)
	var ends []RowEnd
	for i, row := range rowsOf(TaskDetail{Task: task, Steps: steps}) {
		ends = append(ends, RowEnd{Row: row, Error: steps[i].Error})
	}
	return ends, err
}
