package store

import (
	"database/sql"
)

// StartStep stores a step before it acts, with the screen as it then is (or nil).
func (s *Store) StartStep(src Source, step *Step, picture *Picture) error {
	return s.write(func(b *batch) {
		if picture != nil {
			step.Screenshot = b.picture(src.TaskID, picture)
		}
		var x, y *int
		if step.Target != nil {
			x, y = &step.Target.X, &step.Target.Y
		}
		b.exec(`INSERT INTO task_steps (task_id, n, run, reply, position, row, ends_row, depth, tool, summary, status, target_x, target_y, screenshot_id, started_at, args, action)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			src.TaskID, step.N, step.Run, step.Reply, step.Position, step.Row, step.EndsRow, step.Depth, step.Tool, step.Summary, step.Status,
			x, y, step.screenshotID(), step.StartedAt.UnixMicro(), jsonText(step.Args), step.Action)
		b.cursor(src.TaskID, step.Cursor)
		b.stepEvent(src.Event(StepStarted), *step)
	})
}

// FinishStep stores a step's result, with the picture that it returned (or nil).
func (s *Store) FinishStep(src Source, step Step, picture *Picture) error {
	return s.write(func(b *batch) { b.finishStep(src, step, picture) })
}

func (b *batch) finishStep(src Source, step Step, picture *Picture) {
	if picture != nil {
		step.Screenshot = b.picture(src.TaskID, picture)
	}
	b.exec(`UPDATE task_steps SET status = ?, output = ?, error = ?, replay = ?, sent = ?, effect = ?, ends_row = ?, screenshot_id = ?, finished_at = ? WHERE task_id = ? AND n = ?`,
		step.Status, step.Output, step.Error, jsonText(step.Replay), step.Sent, step.Effect, step.EndsRow, step.screenshotID(), step.FinishedAt.UnixMicro(), src.TaskID, step.N)
	b.cursor(src.TaskID, step.Cursor)
	step.Action = "" // the event of its start has it
	b.stepEvent(src.Event(StepFinished), step)
}

func (b *batch) stepEvent(event Event, step Step) {
	step.Args = nil // can be megabytes; the summary stands for it
	event.Step = &step
	b.event(event)
}

func (s *Step) screenshotID() *int64 {
	if s.Screenshot == nil {
		return nil
	}
	return &s.Screenshot.ID
}

const selectSteps = `SELECT s.n, s.run, s.reply, s.position, s.row, s.ends_row, s.depth, s.tool, s.summary, s.status, s.output, s.error, s.args, s.replay,
	s.action, s.sent, s.effect, s.started_at, s.finished_at, s.target_x, s.target_y,
	coalesce(p.id, 0), coalesce(p.x, 0), coalesce(p.y, 0), coalesce(p.width, 0), coalesce(p.height, 0), coalesce(p.size = 0, 0)
	FROM task_steps s LEFT JOIN screenshots p ON p.id = s.screenshot_id`

func scanStep(rows *sql.Rows, s *Step) error {
	var x, y *int
	var shot Screenshot
	err := rows.Scan(&s.N, &s.Run, &s.Reply, &s.Position, &s.Row, &s.EndsRow, &s.Depth, &s.Tool, &s.Summary, &s.Status, &s.Output, &s.Error, (*[]byte)(&s.Args), (*[]byte)(&s.Replay),
		&s.Action, &s.Sent, &s.Effect, (*unixMicros)(&s.StartedAt), (*unixMicros)(&s.FinishedAt), &x, &y,
		&shot.ID, &shot.X, &shot.Y, &shot.Width, &shot.Height, &shot.Pruned)
	if x != nil && y != nil {
		s.Target = &Point{X: *x, Y: *y}
	}
	if shot.ID != 0 {
		s.Screenshot = &shot
	}
	return err
}

// StartReply stores that a model has been asked.
func (s *Store) StartReply(src Source, reply Reply) error {
	return s.write(func(b *batch) {
		b.exec(`INSERT INTO task_replies (task_id, n, run, status) VALUES (?, ?, ?, ?)`, src.TaskID, reply.N, reply.Run, reply.Status)
		event := src.Event(ReplyStarted)
		event.Reply = &reply
		b.event(event)
	})
}

// FinishReply stores a reply's text and usage.
func (s *Store) FinishReply(src Source, reply Reply) error {
	return s.write(func(b *batch) { b.finishReply(src, reply) })
}

func (b *batch) finishReply(src Source, reply Reply) {
	b.exec(`UPDATE task_replies SET status = ?, text = ?, input_tokens = ?, output_tokens = ?, cache_read_tokens = ?, cache_write_tokens = ?
		WHERE task_id = ? AND n = ?`, reply.Status, reply.Text,
		reply.Usage.InputTokens, reply.Usage.OutputTokens, reply.Usage.CacheReadTokens, reply.Usage.CacheWriteTokens, src.TaskID, reply.N)
	event := src.Event(ReplyFinished)
	event.Reply = &reply
	b.event(event)
}
