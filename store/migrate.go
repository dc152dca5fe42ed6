package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.writer, files,
		goose.WithGoMigrations(goose.NewGoMigration(2, &goose.GoFunc{RunTx: s.addCursors}, nil)))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("a newer reins wrote it (format %d, and this one knows %d): upgrade reins", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// addCursors makes format 2. Format 1 kept how far a step and a script had got only in the words of their errors.
func (s *Store) addCursors(ctx context.Context, tx *sql.Tx) error {
	b := &batch{ctx: ctx, store: s, tx: tx}
	b.exec(`ALTER TABLE task_steps ADD COLUMN action TEXT NOT NULL DEFAULT '';
		ALTER TABLE task_steps ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE task_steps ADD COLUMN effect INTEGER NOT NULL DEFAULT 0;
		CREATE TABLE task_cursors (
			task_id TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
			cursor  TEXT NOT NULL -- JSON
		) STRICT;
		UPDATE task_steps SET effect = 1 WHERE tool NOT IN ('screenshot', 'windows', 'elements', 'cursor', 'wait', 'focus', 'move',
			'read_file', 'web_search', 'web_fetch', 'skill', 'retrieve', 'subtask', 'ask_user')
			AND (status = 'ok' OR tool NOT IN ('launch', 'write_file', 'edit_file') AND summary != tool
				AND error NOT LIKE '%nothing was sent' AND error NOT LIKE '%press not sent' AND error NOT LIKE '%; 0 of % sent')`)
	if b.err != nil {
		return b.err
	}
	type loggedStep struct {
		taskID string
		Step
	}
	steps, err := collect(ctx, tx, func(rows *sql.Rows, l *loggedStep) error {
		return rows.Scan(&l.taskID, &l.N, &l.Run, &l.Position, &l.Row, &l.EndsRow, &l.Depth, &l.Tool, &l.Status, &l.Error, &l.Effect)
	}, `SELECT task_id, n, run, position, row, ends_row, depth, tool, status, error, effect FROM task_steps
		WHERE status != 'ok' OR task_id IN (SELECT id FROM tasks WHERE model = '') ORDER BY task_id, n`)
	if err != nil {
		return err
	}
	cursors := map[string]*Cursor{}
	var before loggedStep
	for _, step := range steps {
		if count := sentCountPattern.FindStringSubmatch(step.Error); count != nil {
			step.Sent, _ = strconv.Atoi(count[1]) // it is all digits
			b.exec(`UPDATE task_steps SET sent = ? WHERE task_id = ? AND n = ?`, step.Sent, step.taskID, step.N)
		}
		if step.Position > 0 {
			tookOver := step.Tool == "subtask" && before.taskID == step.taskID && before.Status == StepError && before.Run == step.Run && before.Tool != "subtask"
			cursors[step.taskID] = cursorAfter(cursors[step.taskID], step.Step, tookOver)
			before = step
		} else if cursor := cursors[step.taskID]; cursor != nil && cursor.Row > 0 && step.Effect {
			cursor.HalfDone = true
		}
	}
	for taskID, cursor := range cursors {
		b.cursor(taskID, cursor)
	}
	return b.err
}

var sentCountPattern = regexp.MustCompile(`; (\d+) of \d+ \w+ sent$`)

// cursorAfter follows a script of format 1 by one step. A model that took over was logged under the script's last position.
func cursorAfter(cursor *Cursor, step Step, tookOver bool) *Cursor {
	next := &Cursor{Row: step.Row, Step: step.Position, Tried: true}
	next.HalfDone = step.Row > 0 && (step.Effect || cursor != nil && cursor.Row == step.Row && cursor.HalfDone)
	switch {
	case step.Status == StepOK && step.EndsRow:
		return &Cursor{Row: step.Row + 1, Step: 1}
	case step.Status == StepOK:
		next.Step, next.Tried = step.Position+1, step.Row > 0
	case tookOver:
		next.Step = cursor.Step
	default:
		next.Sent = step.Sent
		next.SentUnknown = step.Status == StepRunning || strings.HasSuffix(step.Error, "is not known")
	}
	return next
}
