package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// EventType names what happened.
type EventType string

// The events, in the order in which a run may send them.
const (
	RunQueued         EventType = "run_queued"
	RunStarted        EventType = "run_started"
	ReplyStarted      EventType = "reply_started"
	ReplyText         EventType = "reply_text"
	ReplyFinished     EventType = "reply_finished"
	ModelRetry        EventType = "model_retry"
	Notice            EventType = "notice"
	Message           EventType = "message"
	StepStarted       EventType = "step_started"
	ApprovalRequested EventType = "approval_requested"
	ApprovalAnswered  EventType = "approval_answered"
	GrantRevoked      EventType = "grant_revoked"
	StepOutput        EventType = "step_output"
	StepFinished      EventType = "step_finished"
	RunHeld           EventType = "run_held"
	RunReleased       EventType = "run_released"
	RunPaused         EventType = "run_paused"
	RunResumed        EventType = "run_resumed"
	RunStopping       EventType = "run_stopping"
	// NotSent lists planned calls that were never begun, one to a line.
	NotSent     EventType = "not_sent"
	RunFinished EventType = "run_finished"
	// SandboxConnecting comes before a run's first connection out of its sandbox to an address, which is its text.
	SandboxConnecting EventType = "sandbox_connecting"
	// RecordingChanged belongs to no task: a recording has started, finished or ended.
	RecordingChanged EventType = "recording_changed"
	// MCPChanged belongs to no task: MCP has been stopped, or may go on.
	MCPChanged  EventType = "mcp_changed"
	TaskDeleted EventType = "task_deleted"
	// TaskChanged stands for the events of a fleet's task, which are in its worker's log. Like LogFailed, it is sent without being stored.
	TaskChanged EventType = "task_changed"
	LogFailed   EventType = "log_failed"
)

// Event is the data of one entry in the stream.
type Event struct {
	Type   EventType `json:"type"`
	TaskID string    `json:"task_id"`
	Run    int       `json:"run,omitempty"`
	At     time.Time `json:"at"`
	// Status is the task's, as of this event.
	Status Status `json:"status,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Text is the run's message, a piece of a reply, or words on what happened.
	Text       string      `json:"text,omitempty"`
	Step       *Step       `json:"step,omitempty"`
	Reply      *Reply      `json:"reply,omitempty"`
	Approval   *Approval   `json:"approval,omitempty"`
	Screenshot *Screenshot `json:"screenshot,omitempty"`
}

// Approval is the log's record of a request for consent.
type Approval struct {
	ID       string   `json:"id"`
	Scope    string   `json:"scope"`
	Also     []string `json:"also,omitempty"`
	Step     int      `json:"step"`
	Decision string   `json:"decision,omitempty"`
}

// Entry is a stored event: one line of JSON, under an ID that only grows.
type Entry struct {
	ID   int64
	Data []byte
}

// Change tells readers of the next write. Taking one before a read means that
// no write is missed, and the writer never waits for anybody.
type Change struct {
	// Done is closed after the write.
	Done chan struct{}

	// Set before Done is closed.
	failure error
	next    *Change
}

// Latest skips the changes that have happened, and returns the one still to
// come. failure is that of the last skipped write that failed, if any did.
func (c *Change) Latest() (pending *Change, failure error) {
	for ; ; c = c.next {
		select {
		case <-c.Done:
			failure = cmp.Or(c.failure, failure)
		default:
			return c, failure
		}
	}
}

func newChange() *Change { return &Change{Done: make(chan struct{})} }

// NextChange returns the Change that the next write will complete.
func (s *Store) NextChange() *Change {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.change
}

func (s *Store) notifyReaders(failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	done := s.change
	s.change = newChange()
	done.failure, done.next = failure, s.change
	close(done.Done)
}

func (b *batch) event(event Event) {
	if b.err != nil {
		return
	}
	event.At = time.Now()
	var data []byte
	data, b.err = json.Marshal(event.Masked(b.store.options.Mask))
	b.exec(`INSERT INTO events (task_id, data) VALUES (?, ?)`, event.TaskID, maskedText(data))
}

// Note stores an event that changes nothing else.
func (s *Store) Note(event Event) error {
	return s.write(func(b *batch) { b.event(event) })
}

// Events returns up to limit entries after an ID: one task's, or all if taskID is empty.
func (s *Store) Events(ctx context.Context, taskID string, after int64, limit int) ([]Entry, error) {
	scan := func(rows *sql.Rows, e *Entry) error { return rows.Scan(&e.ID, &e.Data) }
	if taskID == "" {
		return collect(ctx, &s.reads, scan, `SELECT id, data FROM events WHERE id > ? ORDER BY id LIMIT ?`, after, limit)
	}
	return collect(ctx, &s.reads, scan,
		`SELECT id, data FROM events WHERE task_id = ? AND id > ? ORDER BY id LIMIT ?`, taskID, after, limit)
}

// LastEventID returns the newest entry's ID, or 0.
func (s *Store) LastEventID(ctx context.Context) (int64, error) {
	return first(ctx, &s.reads, scanValue[int64], `SELECT coalesce(max(id), 0) FROM events`)
}
