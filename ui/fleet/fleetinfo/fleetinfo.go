// Package fleetinfo is what the API and its clients know of a fleet. It stands apart
// from package fleet so that they need not link NATS.
package fleetinfo

import (
	"errors"
	"regexp"
	"time"

	"reins/hitl"
	"reins/store"
)

const (
	// Server stands among the workers that have not confirmed a stop, if the stop could not be stored.
	Server = "the fleet's server"
	// StopWait is the longest that a member waits for the fleet to confirm a stop.
	StopWait = 3200 * time.Millisecond
)

// ErrNotYours refuses to control another member's task.
var ErrNotYours = errors.New("only its submitter, its worker or an operator may control it")

// ErrNotBegun says that no worker has a log of the task.
var ErrNotBegun = errors.New("no worker has begun the task")

var validID = regexp.MustCompile(`^[a-z0-9-]+_[a-z0-9]+$`)

// IsTask reports whether an ID is of a fleet's task.
func IsTask(id string) bool { return validID.MatchString(id) }

// Overview is the fleet as this member sees it.
type Overview struct {
	Name string `json:"name"`
	// Problem says why the rest may be out of date.
	Problem   string `json:"problem,omitempty"`
	Suspended bool   `json:"suspended,omitempty"`
	// Unconfirmed names those who have yet to confirm the last stop of this member's tasks.
	Unconfirmed []string `json:"unconfirmed,omitempty"`
	Workers     []Worker `json:"workers"`
	Tasks       []Task   `json:"tasks"`
}

// Worker is one member.
type Worker struct {
	Name string `json:"name"`
	// State is idle, busy, suspended or offline.
	State  string       `json:"state"`
	Labels []string     `json:"labels,omitempty"`
	Allow  []hitl.Scope `json:"allow,omitempty"`
	// NeedsSandbox says that it takes only tasks in a sandbox.
	NeedsSandbox bool `json:"needs_sandbox,omitempty"`
	// Problem is what it keeps failing at, as in "cannot take tasks: ...".
	Problem string `json:"problem,omitempty"`
}

// Task is a task's latest turn.
type Task struct {
	ID    string `json:"id"`
	Turn  int    `json:"run"`
	Title string `json:"title"`
	store.Outcome
	Owner     string        `json:"owner"`
	On        string        `json:"on"`
	Worker    string        `json:"worker,omitempty"` // empty until one has claimed it
	Step      string        `json:"step,omitempty"`
	Approval  *hitl.Request `json:"approval,omitempty"`
	CreatedAt time.Time     `json:"created_at"`
	// Yours says that this member may control it.
	Yours bool `json:"yours"`
}

// LogHolder names the worker that has the task's log, or is empty if none has begun it. A follow-up is queued for that worker.
func (t Task) LogHolder() string {
	if t.Worker == "" && t.Turn > 1 {
		return t.On
	}
	return t.Worker
}
