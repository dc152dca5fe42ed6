package wire

import (
	"encoding/json"

	"reins/control"
	"reins/hitl"
)

// Started is the answer to a new task or a follow-up.
type Started struct {
	ID string `json:"id"`
}

// Control asks for one task to be paused, resumed or stopped.
type Control struct {
	Action string `json:"action"`
}

// Answer settles an approval.
type Answer struct {
	Decision hitl.Decision `json:"decision"`
	// Typed says that the answer was typed at a prompt, where reins could have typed it.
	Typed bool `json:"typed,omitempty"`
}

// StoppedAll is the outcome of a stop of everything.
type StoppedAll struct {
	control.Report
	// InFleet is the part of Unconfirmed where a task may still be running.
	InFleet []string `json:"unconfirmed_in_fleet,omitempty"`
}

// Changed counts the runs that were paused or resumed.
type Changed struct {
	Changed int `json:"changed"`
}

// Numbered is a stored event with its ID.
type Numbered struct {
	ID    int64           `json:"id"`
	Event json.RawMessage `json:"event"`
}
