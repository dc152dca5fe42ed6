package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// Page picks tasks, newest first.
type Page struct {
	Limit int
	// Before is the ID of the last task of the page before; empty starts at the newest.
	Before string
	// Search keeps tasks whose text has each of its words.
	Search string
}

// selectTasks wants a source of task rows in place of its %s.
const selectTasks = `SELECT t.id, t.title, t.model, t.desktop, t.sandbox, t.row_count, t.run, t.created_at, r.status, r.reason, r.detail, r.finished_at, c.cursor,
	coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), coalesce(sum(cache_read_tokens), 0), coalesce(sum(cache_write_tokens), 0)
	FROM (%s) t JOIN task_runs r ON r.task_id = t.id AND r.run = t.run LEFT JOIN task_replies p ON p.task_id = t.id
	LEFT JOIN task_cursors c ON c.task_id = t.id
	GROUP BY t.seq ORDER BY t.seq DESC`

func scanTask(rows *sql.Rows, t *Task) error {
	return rows.Scan(&t.ID, &t.Title, &t.Model, &t.Desktop, &t.Sandbox, &t.RowCount, &t.Run, (*unixMicros)(&t.CreatedAt), &t.Status, &t.Reason, &t.Detail, (*unixMicros)(&t.FinishedAt), cursorColumn{&t.Cursor},
		&t.Usage.InputTokens, &t.Usage.OutputTokens, &t.Usage.CacheReadTokens, &t.Usage.CacheWriteTokens)
}

// Tasks returns a page of tasks.
func (s *Store) Tasks(ctx context.Context, page Page) ([]Task, error) {
	before := int64(1) << 62
	if page.Before != "" {
		var err error
		before, err = first(ctx, &s.reads, scanValue[int64], `SELECT seq FROM tasks WHERE id = ?`, page.Before)
		if err != nil {
			return nil, taskError(page.Before, err)
		}
	}
	return collect(ctx, &s.reads, scanTask,
		fmt.Sprintf(selectTasks, `SELECT * FROM tasks t WHERE seq < ?1 AND `+matchesSearch+` ORDER BY seq DESC LIMIT ?3`),
		before, page.Search, page.Limit)
}

// Task returns one task without its steps.
func (s *Store) Task(ctx context.Context, id string) (Task, error) {
	return readTask(ctx, &s.reads, id)
}

func readTask(ctx context.Context, db querier, id string) (Task, error) {
	task, err := first(ctx, db, scanTask, fmt.Sprintf(selectTasks, `SELECT * FROM tasks WHERE id = ?`), id)
	return task, taskError(id, err)
}

func taskError(id string, err error) error {
	if errors.Is(err, ErrNotFound) {
		return fmt.Errorf("task %q %w: `reins ls` lists the tasks", id, err)
	}
	return err
}

// TaskDetail returns one task whole, as of one moment.
func (s *Store) TaskDetail(ctx context.Context, id string) (detail TaskDetail, err error) {
	tx, err := s.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return detail, err
	}
	defer func() { _ = tx.Rollback() }() // it only read
	detail.Task, err = readTask(ctx, tx, id)
	if err != nil {
		return detail, err
	}
	detail.Runs, err = collect(ctx, tx, func(rows *sql.Rows, r *Run) error {
		return rows.Scan(&r.N, &r.Message, &r.Status, &r.Reason, &r.Detail)
	}, `SELECT run, message, status, reason, detail FROM task_runs WHERE task_id = ? ORDER BY run`, id)
	if err != nil {
		return detail, err
	}
	detail.Replies, err = collect(ctx, tx, func(rows *sql.Rows, r *Reply) error {
		return rows.Scan(&r.N, &r.Run, &r.Status, &r.Text, &r.Usage.InputTokens, &r.Usage.OutputTokens, &r.Usage.CacheReadTokens, &r.Usage.CacheWriteTokens)
	}, `SELECT n, run, status, text, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens FROM task_replies WHERE task_id = ? ORDER BY n`, id)
	if err != nil {
		return detail, err
	}
	detail.Steps, err = collect(ctx, tx, scanStep, selectSteps+` WHERE s.task_id = ? ORDER BY s.n`, id)
	detail.Rows = rowsOf(detail)
	return detail, err
}

// Spec returns what CreateTask was given for a later run.
func (s *Store) Spec(ctx context.Context, id string) ([]byte, error) {
	spec, err := first(ctx, &s.reads, scanValue[[]byte], `SELECT spec FROM task_specs WHERE task_id = ?`, id)
	return spec, taskError(id, err)
}
