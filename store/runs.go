package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// Source says which run a record belongs to, and its status at that moment.
type Source struct {
	TaskID string
	Run    int
	Status Status
}

// Event returns an event of the run.
func (src Source) Event(kind EventType) Event {
	return Event{Type: kind, TaskID: src.TaskID, Run: src.Run, Status: src.Status}
}

// CreateTask stores a task and its first run. The spec is what a later run
// needs in order to carry on.
func (s *Store) CreateTask(task Task, spec []byte, message string) error {
	return s.write(func(b *batch) {
		b.exec(`INSERT INTO tasks (id, title, model, desktop, sandbox, row_count, run, created_at, search) VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?)`,
			task.ID, task.Title, task.Model, task.Desktop, task.Sandbox, task.RowCount, task.CreatedAt.UnixMicro(), s.searchable(task.Title))
		b.exec(`INSERT INTO task_specs (task_id, spec) VALUES (?, ?)`, task.ID, jsonText(spec))
		b.addRun(Source{TaskID: task.ID, Run: 1, Status: task.Status}, message)
	})
}

// FollowUp is how a later run of a task begins.
type FollowUp struct {
	Message string
	// Cursor is where a script goes on; nil for a model.
	Cursor *Cursor
	// Spec, if not nil, replaces what CreateTask was given, and RowCount goes with it.
	Spec     []byte
	RowCount int
}

// AddRun stores a follow-up run.
func (s *Store) AddRun(src Source, followUp FollowUp) error {
	return s.write(func(b *batch) {
		if followUp.Spec != nil {
			b.exec(`UPDATE task_specs SET spec = ? WHERE task_id = ?`, jsonText(followUp.Spec), src.TaskID)
			b.exec(`UPDATE tasks SET row_count = ? WHERE id = ?`, followUp.RowCount, src.TaskID)
		}
		b.cursor(src.TaskID, followUp.Cursor)
		b.addRun(src, followUp.Message)
	})
}

func (b *batch) addRun(src Source, message string) {
	b.exec(`INSERT INTO task_runs (task_id, run, status, started_at, message) VALUES (?, ?, ?, ?, ?)`,
		src.TaskID, src.Run, src.Status, time.Now().UnixMicro(), message)
	b.exec(`UPDATE tasks SET run = ?, search = search || char(10) || ? WHERE id = ?`,
		src.Run, b.store.searchable(message), src.TaskID)
	event := src.Event(RunQueued)
	event.Text = message
	b.event(event)
}

// AddMessage stores what the person said to a live run.
func (s *Store) AddMessage(event Event) error {
	return s.write(func(b *batch) {
		b.exec(`UPDATE task_runs SET message = message || char(10) || ? WHERE task_id = ? AND run = ?`, event.Text, event.TaskID, event.Run)
		b.exec(`UPDATE tasks SET search = search || char(10) || ? WHERE id = ?`, s.searchable(event.Text), event.TaskID)
		b.event(event)
	})
}

// searchable returns text for the search column. It masks first, as the mask would miss a secret in lower case.
func (s *Store) searchable(text string) string {
	const indexed = 4096
	text = s.options.Mask(text)
	if len(text) > indexed {
		text = text[:indexed] + "…"
	}
	return strings.ToLower(text)
}

// Ending is all that a run has left to store when it ends.
type Ending struct {
	Outcome
	// Step and Reply are results that could not be stored when they came.
	Step  *Step
	Reply *Reply
	// Picture is the screen at the end, if it was taken.
	Picture *Picture
}

// FinishRun stores how a run ended, and cancels what it left unfinished.
func (s *Store) FinishRun(src Source, ending Ending) error {
	return s.write(func(b *batch) {
		src.Status = ending.Status
		if ending.Reply != nil {
			b.finishReply(src, *ending.Reply)
		}
		if ending.Step != nil {
			b.finishStep(src, *ending.Step, nil)
		}
		b.cancelOpen(src, ending.Detail)
		b.exec(`UPDATE task_runs SET status = ?, reason = ?, detail = ?, finished_at = ? WHERE task_id = ? AND run = ?`,
			ending.Status, ending.Reason, ending.Detail, time.Now().UnixMicro(), src.TaskID, src.Run)
		event := src.Event(RunFinished)
		event.Reason, event.Text, event.Screenshot = ending.Reason, ending.Detail, b.picture(src.TaskID, ending.Picture)
		b.event(event)
	})
}

func (b *batch) cancelOpen(src Source, why string) {
	var replies []Reply
	var steps []Step
	if b.err == nil {
		// Until a reply ends, its text is in its events only.
		replies, b.err = collect(b.ctx, b.tx, func(rows *sql.Rows, r *Reply) error { return rows.Scan(&r.N, &r.Run, &r.Text) },
			`SELECT n, run, (SELECT coalesce(group_concat(data ->> 'text', '' ORDER BY id), '') FROM events e
			   WHERE e.task_id = r.task_id AND data ->> 'type' = ? AND data ->> '$.reply.n' = r.n)
			 FROM task_replies r WHERE task_id = ? AND status = ?`, ReplyText, src.TaskID, StepRunning)
	}
	if b.err == nil {
		steps, b.err = collect(b.ctx, b.tx, scanStep,
			selectSteps+` WHERE s.rowid IN (SELECT rowid FROM task_steps INDEXED BY task_steps_open WHERE task_id = ? AND finished_at IS NULL)`, src.TaskID)
	}
	for _, reply := range replies {
		reply.Status = StepCancelled
		b.finishReply(src, reply)
	}
	for _, step := range steps {
		step.Effect = true // it may have had one
		step.Status, step.Error, step.FinishedAt = StepCancelled, why+"; how much of this step was sent is not known", time.Now()
		b.finishStep(src, step, nil)
	}
}

func (s *Store) closeInterrupted(ctx context.Context) error {
	open, err := collect(ctx, &s.reads, func(rows *sql.Rows, src *Source) error { return rows.Scan(&src.TaskID, &src.Run) },
		`SELECT task_id, run FROM task_runs WHERE finished_at IS NULL`)
	for _, src := range open {
		err = s.FinishRun(src, Ending{Outcome: Outcome{Status: Failed, Reason: "interrupted", Detail: "reins ended while this task was live"}})
		if err != nil {
			break
		}
	}
	return err
}

// DeleteTask removes a task with its steps, screenshots and events.
func (s *Store) DeleteTask(id string) error {
	err := s.write(func(b *batch) {
		b.exec(`DELETE FROM tasks WHERE id = ?`, id)
		b.exec(`DELETE FROM events WHERE task_id = ?`, id)
		b.event(Event{Type: TaskDeleted, TaskID: id})
		s.screenshotBytes = -1
	})
	if err != nil {
		return err
	}
	return s.emptyWAL()
}
