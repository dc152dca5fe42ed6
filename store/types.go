package store

import (
	"encoding/json"
	"iter"
	"slices"
	"time"
)

// Status is where a task stands.
type Status string

// A task is live in the first four, and has ended in the rest.
const (
	Queued           Status = "queued"
	Running          Status = "running"
	Paused           Status = "paused"
	AwaitingApproval Status = "awaiting_approval"
	Completed        Status = "completed"
	NeedsInput       Status = "needs_input"
	Failed           Status = "failed"
	Stopped          Status = "stopped"
)

// Live reports whether the task has yet to end.
func (s Status) Live() bool {
	return s == Queued || s == Running || s == Paused || s == AwaitingApproval
}

// StepStatus is where a step or a model's reply stands.
type StepStatus string

// Only StepRunning is not final.
const (
	StepRunning   StepStatus = "running"
	StepOK        StepStatus = "ok"
	StepError     StepStatus = "error"
	StepDenied    StepStatus = "denied"
	StepCancelled StepStatus = "cancelled"
)

// Outcome is a run's status with, once it has ended early, a code and a message that say why.
type Outcome struct {
	Status Status `json:"status"`
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

// Usage counts a model's tokens.
type Usage struct {
	InputTokens      int64 `json:"input_tokens"`
	OutputTokens     int64 `json:"output_tokens"`
	CacheReadTokens  int64 `json:"cache_read_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`
}

// Total counts all the tokens.
func (u Usage) Total() int64 {
	return u.InputTokens + u.OutputTokens + u.CacheReadTokens + u.CacheWriteTokens
}

// Task is a task as lists show it. Its outcome is its latest run's.
type Task struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Outcome
	Model      string    `json:"model,omitempty"` // empty for a script
	Desktop    string    `json:"desktop"`
	Sandbox    bool      `json:"sandbox,omitempty"`
	Run        int       `json:"run"`                 // the latest, counted from 1
	RowCount   int       `json:"row_count,omitempty"` // of a script that runs once for each
	Usage      Usage     `json:"usage"`
	CreatedAt  time.Time `json:"created_at"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	// On is set for a fleet's task that this log lacks, or is behind on. It names the worker, or what the task is queued for.
	On string `json:"on,omitempty"`
	// WaitingChanges counts what a sandbox has left to keep or discard. The runner fills it in, and Undoable.
	WaitingChanges int  `json:"waiting_changes,omitempty"`
	Undoable       bool `json:"undoable,omitempty"`
	// Cursor is nil for a model's task, and for a script that has not begun.
	Cursor *Cursor `json:"cursor,omitempty"`
}

// TaskDetail is a task with all that happened in it.
type TaskDetail struct {
	Task
	Runs    []Run   `json:"runs"`
	Replies []Reply `json:"replies"`
	Steps   []Step  `json:"steps"`
	Rows    []Row   `json:"rows,omitempty"`
}

// Turns yields a run's replies and steps in the order in which they happened. Of each pair, one is nil.
func (t TaskDetail) Turns(run int) iter.Seq2[*Reply, *Step] {
	return func(yield func(*Reply, *Step) bool) {
		replies := slices.DeleteFunc(slices.Clone(t.Replies), func(reply Reply) bool { return reply.Run != run })
		for i := range t.Steps {
			step := &t.Steps[i]
			for ; step.Run == run && len(replies) > 0 && replies[0].N <= step.Reply; replies = replies[1:] {
				if !yield(&replies[0], nil) {
					return
				}
			}
			if step.Run == run && !yield(nil, step) {
				return
			}
		}
		for i := range replies {
			if !yield(&replies[i], nil) {
				return
			}
		}
	}
}

// Run is one turn of a task: its first message, or a follow-up.
type Run struct {
	N       int    `json:"n"`
	Message string `json:"message"`
	Outcome
}

// Reply is one answer of a model, or as much of it as arrived.
type Reply struct {
	N      int        `json:"n"`
	Run    int        `json:"run"`
	Status StepStatus `json:"status"`
	Text   string     `json:"text"`
	Usage  Usage      `json:"usage"`
}

// Step is one tool call.
type Step struct {
	N        int             `json:"n"`
	Run      int             `json:"run"`
	Reply    int             `json:"reply,omitempty"`    // the reply that asked for it
	Position int             `json:"position,omitempty"` // its place in the script, from 1
	Row      int             `json:"row,omitempty"`      // of the script's table, from 1
	EndsRow  bool            `json:"ends_row,omitempty"`
	Depth    int             `json:"depth,omitempty"` // how many subtasks it lies in
	Tool     string          `json:"tool"`
	Args     json.RawMessage `json:"args,omitempty"` // left out of events
	Summary  string          `json:"summary"`
	Status   StepStatus      `json:"status"`
	Output   string          `json:"output,omitempty"`
	Error    string          `json:"error,omitempty"`
	// Action is all that the step does, where Summary, which is one short line, is not. Of the events, only step_started has it.
	Action string `json:"action,omitempty"`
	// Effect says that the step changed something, or may have, even if it then failed.
	Effect bool `json:"effect,omitempty"`
	// Sent is how many characters, presses or notches of a failed step have gone out, with those of its earlier attempts.
	Sent int `json:"sent,omitempty"`
	// Cursor, if not nil, is stored with the step as its script's. It is read back as the task's.
	Cursor *Cursor `json:"-"`
	// Replay is the step as an exported script is to have it, or empty.
	Replay json.RawMessage `json:"-"`
	// Target is where the pointer is to act, in screen pixels.
	Target *Point `json:"target,omitempty"`
	// Screenshot is what the screenshot tool returned, or else the screen
	// just before the step.
	Screenshot *Screenshot `json:"screenshot,omitempty"`
	StartedAt  time.Time   `json:"started_at"`
	FinishedAt time.Time   `json:"finished_at,omitzero"`
}

// Point is a place on the screen.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Screenshot names a stored picture and the part of the screen that it shows.
type Screenshot struct {
	ID     int64 `json:"id"`
	X      int   `json:"x"`
	Y      int   `json:"y"`
	Width  int   `json:"width"`
	Height int   `json:"height"`
	// Pruned says that the picture was dropped to keep within the size cap.
	Pruned bool `json:"pruned,omitempty"`
}
