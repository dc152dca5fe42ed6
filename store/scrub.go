package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"reins/store/redact"
)

// Masked returns the event with mask applied to all its words. Its IDs, types and states are reins's own, and stay.
func (e Event) Masked(mask func(string) string) Event {
	e.Text = mask(e.Text)
	if e.Step != nil {
		step := *e.Step
		step.Summary, step.Action, step.Output, step.Error = mask(step.Summary), mask(step.Action), mask(step.Output), mask(step.Error)
		e.Step = &step
	}
	if e.Reply != nil {
		reply := *e.Reply
		reply.Text = mask(reply.Text)
		e.Reply = &reply
	}
	if e.Approval != nil {
		approval := *e.Approval
		approval.Scope, approval.Also = mask(approval.Scope), nil
		for _, scope := range e.Approval.Also {
			approval.Also = append(approval.Also, mask(scope))
		}
		e.Approval = &approval
	}
	return e
}

// Scrub removes what has turned out to be secret from all that is logged of a task so far, and replaces its spec.
func (s *Store) Scrub(taskID string, secrets []string, spec []byte) error {
	inText := redact.New(secrets...).Text
	inJSON := func(text string) string { return string(redact.JSON([]byte(text), inText)) }
	inEvent := func(text string) string {
		var event Event
		if json.Unmarshal([]byte(text), &event) != nil {
			return inText(text)
		}
		masked, _ := json.Marshal(event.Masked(inText)) // it was just read from JSON
		return string(masked)
	}
	lowerCase := redact.New()
	for _, secret := range secrets {
		lowerCase.Add(strings.ToLower(secret))
	}
	err := s.write(func(b *batch) {
		for _, place := range []struct {
			table, column string
			mask          func(string) string
		}{
			{"tasks", "title", inText}, {"tasks", "search", lowerCase.Text}, {"task_runs", "message", inText}, {"task_runs", "detail", inText},
			{"task_replies", "text", inText}, {"task_steps", "summary", inText}, {"task_steps", "action", inText}, {"task_steps", "output", inText},
			{"task_steps", "error", inText}, {"task_steps", "args", inJSON}, {"task_steps", "replay", inJSON}, {"task_cursors", "cursor", inJSON},
			{"events", "data", inEvent},
		} {
			b.rewrite(taskID, place.table, place.column, place.mask)
		}
		b.exec(`UPDATE task_specs SET spec = ? WHERE task_id = ?`, jsonText(spec), taskID)
		// A reply came in pieces, none of which need hold a whole secret. Its last event has all of its text.
		b.exec(`DELETE FROM events WHERE task_id = ?1 AND data ->> 'type' = ?2 AND data ->> '$.reply.n' IN
			(SELECT n FROM task_replies WHERE task_id = ?1 AND instr(text, ?3) > 0)`, taskID, ReplyText, redact.Mark)
		// So did a command's output.
		b.exec(`DELETE FROM events WHERE task_id = ?1 AND data ->> 'type' = ?2 AND EXISTS
			(SELECT 1 FROM task_steps WHERE task_id = ?1 AND instr(output, ?3) > 0)`, taskID, StepOutput, redact.Mark)
	})
	if err != nil {
		return err
	}
	return s.emptyWAL()
}

// emptyWAL truncates SQLite's write-ahead file, which otherwise keeps deleted text until it is overwritten.
func (s *Store) emptyWAL() error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	var blocked, frames, moved int
	if err := s.writing.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, &frames, &moved); err != nil {
		return s.explainWrite(err)
	}
	if blocked != 0 {
		return errors.New("it is gone from the log, but another program is reading " + s.path + ", so its text stays in the file beside it: close that program, and run `reins quit`")
	}
	return nil
}

func (b *batch) rewrite(taskID, table, column string, change func(string) string) {
	type cell struct {
		row  int64
		text string
	}
	owner := "task_id"
	if table == "tasks" {
		owner = "id"
	}
	var cells []cell
	if b.err == nil {
		cells, b.err = collect(b.ctx, b.tx, func(rows *sql.Rows, c *cell) error { return rows.Scan(&c.row, &c.text) },
			`SELECT rowid, `+column+` FROM `+table+` WHERE `+owner+` = ?`, taskID)
	}
	for _, c := range cells {
		if changed := change(c.text); changed != c.text {
			b.exec(`UPDATE `+table+` SET `+column+` = ? WHERE rowid = ?`, maskedText(changed), c.row)
		}
	}
}
