package agent

import (
	"context"
	"encoding/json"
	"strings"

	"reins/agent/planner/script"
	"reins/store"
)

// FollowUp carries a task on. A new run has no grants of the last one.
type FollowUp struct {
	// Text is the next message to a model.
	Text string `json:"text,omitempty"`
	// Step says what a script does about the step at which it ended: "retry" or "skip".
	Step string `json:"step,omitempty"`
	// Row says the same of the half-done row, for a script that runs over rows.
	Row string `json:"row,omitempty"`
	// Secrets gives a script those that the log does not keep.
	Secrets map[string]script.Text `json:"secrets,omitempty"`
	// Output, if not empty, takes the place of the script's output file, and gets the earlier rows too.
	Output string `json:"output,omitempty"`
	// Again, if not nil, takes the place of a script and its rows.
	Again *Again   `json:"again,omitempty"`
	Allow []string `json:"allow,omitempty"`
	// Rehearse asks before each action.
	Rehearse bool `json:"rehearse,omitempty"`
	// Arrival, if not nil, has stood for the run since its request came in.
	Arrival *Arrival `json:"-"`
}

// Again is a script with its values.
type Again struct {
	script.Script
	script.Values
}

// Continue corrects a model's live run, or else starts a follow-up run.
func (r *Runner) Continue(ctx context.Context, id string, followUp FollowUp) error {
	r.historyMu.Lock()
	defer r.historyMu.Unlock()
	message := r.options.Secrets.Mask(strings.TrimSpace(followUp.Text))
	if live := r.find(id); live != nil && live.takeMessage(message) {
		return nil
	}
	_, err := r.followUp(ctx, id, followUp, nil)
	return err
}

func (r *Runner) followUp(ctx context.Context, id string, followUp FollowUp, fleet *FleetPolicy) (*run, error) {
	message := r.options.Secrets.Mask(strings.TrimSpace(followUp.Text))
	if err := r.mustHaveEnded(ctx, id); err != nil {
		return nil, err
	}
	past, err := r.options.Store.TaskDetail(ctx, id)
	if err != nil {
		return nil, err
	}
	request, err := r.requestOf(ctx, id)
	if err != nil {
		return nil, err
	}
	request.Allow, request.Rehearse = followUp.Allow, followUp.Rehearse
	next := admission{taskID: id, number: past.Run + 1, steps: len(past.Steps), replies: len(past.Replies), arrival: followUp.Arrival, fleet: fleet}
	begin := store.FollowUp{Message: message}
	switch {
	case past.Model == ClientModel:
		return nil, refuse(NotNow, "an MCP client plans this task: write to that client")
	case request.isScript():
		next.plan, begin, err = r.continueScript(request, past, followUp)
	default:
		next.plan, err = r.continueConversation(request, past, message)
	}
	if err != nil {
		return nil, err
	}
	begin.Message = next.plan.secrets.Mask(begin.Message)
	return r.admit(next, func(src store.Source) error { return r.options.Store.AddRun(src, begin) })
}

// requestOf returns what the log has kept of a task's request.
func (r *Runner) requestOf(ctx context.Context, id string) (request Request, err error) {
	spec, err := r.options.Store.Spec(ctx, id)
	if err != nil {
		return request, err
	}
	err = json.Unmarshal(spec, &request)
	return request, err
}

// mustHaveEnded also waits out a wind-down, so that a client may act on run_finished at once.
func (r *Runner) mustHaveEnded(ctx context.Context, id string) error {
	glimpses(ctx, r.find(id))
	if r.find(id) != nil {
		return refuse(NotNow, "task %s is still live: stop it, or wait for it to end", id)
	}
	return nil
}

// Delete removes a task that has ended, with its screenshots and backups, unless changes of its wait.
func (r *Runner) Delete(ctx context.Context, id string) error {
	r.historyMu.Lock()
	defer r.historyMu.Unlock()
	if err := r.mustHaveEnded(ctx, id); err != nil {
		return err
	}
	if _, err := r.options.Store.Task(ctx, id); err != nil {
		return err
	}
	r.waiting.discard(ctx, id)
	r.options.Desktops.Discard(id)
	if err := r.removeChanges(ctx, id); err != nil {
		return err
	}
	r.conversations.forget(id)
	return r.options.Store.DeleteTask(id)
}
