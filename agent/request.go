package agent

import (
	"cmp"
	"slices"
	"strings"

	"reins/agent/journal"
	"reins/agent/planner/script"
	"reins/hitl"
	"reins/store/config"
)

// The desktops that a task can ask for.
const (
	MainDesktop    = "main"
	PrivateDesktop = "private"
)

// Request asks for a task: a goal for a model, or a script.
type Request struct {
	Goal string `json:"goal,omitempty"`
	script.Script
	script.Values
	// Rehearse asks before each action.
	Rehearse bool     `json:"rehearse,omitempty"`
	Allow    []string `json:"allow,omitempty"`
	Tools    []string `json:"tools,omitzero"` // nil offers them all
	Model    string   `json:"model,omitempty"`
	Desktop  string   `json:"desktop,omitempty"`
	// Profile names the kept profile that a private desktop's applications use.
	Profile string `json:"profile,omitempty"`
	// Sandbox confines the task, and holds its changes to files for review.
	Sandbox bool `json:"sandbox,omitempty"`
	// Layout is what the log keeps of the sandbox for a follow-up. A new task's is replaced.
	Layout *SandboxLayout `json:"sandbox_layout,omitempty"`
	// Keep applies a sandbox's changes without a review, if the task completes.
	Keep bool `json:"keep,omitempty"`
	// On names a worker of the fleet, a label, or any.
	On string `json:"on,omitempty"`
	// Dir is where relative paths start.
	Dir string `json:"dir,omitempty"`
	// Output is a new .csv or .xlsx file for the rows of a script's output steps.
	Output string `json:"output,omitempty"`
	// Knowledge is a folder of documents for the retrieve tool.
	Knowledge string `json:"knowledge,omitempty"`
}

func (r Request) isScript() bool { return r.Steps != nil }

func (r Request) checkKind() error {
	if hasGoal := strings.TrimSpace(r.Goal) != ""; r.isScript() == hasGoal && (!hasGoal || r.Model == "") {
		return refuse(Invalid, "a task needs either a goal or steps")
	}
	if r.Keep && !r.Sandbox {
		return refuse(Invalid, "keep is for a task in a sandbox: any other changes the real files at once")
	}
	return nil
}

// withProfileGrant grants the profile that a new task names. A follow-up inherits no grant, and is asked.
func (r Request) withProfileGrant() Request {
	if r.Profile != "" {
		r.Allow = append(slices.Clip(r.Allow), string(hitl.Profile.Narrowed(r.Profile)))
	}
	return r
}

// heading is what a task is called, at any length and with any secret in it.
func (r *Request) heading() string {
	if r.Steps != nil {
		return cmp.Or(r.Name, "Untitled script")
	}
	return cmp.Or(r.Name, r.Goal)
}

// secrets returns the daemon's, and the values that the script declares secret.
func (r *Request) secrets(daemon *config.Secrets) *journal.Secrets {
	_, declared := r.Split(r.Script)
	return journal.NewSecrets(daemon, declared)
}
