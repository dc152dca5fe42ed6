package agent

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"reins/agent/planner/script"
	"reins/control"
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
	if live := r.find(id); live != nil && live.correct(message) {
		return nil
	}
	_, err := r.followUp(ctx, id, followUp, nil)
	return err
}

func (r *Runner) followUp(ctx context.Context, id string, followUp FollowUp, guest *Guest) (*run, error) {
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
	next := &run{control: followUp.Arrival.run(), taskID: id, guest: guest, number: past.Run + 1, steps: len(past.Steps), replies: len(past.Replies)}
	begin := store.FollowUp{Message: message}
	switch {
	case past.Model == RemoteModel:
		return nil, refuse(NotNow, "an MCP client plans this task: write to that client")
	case request.isScript():
		begin, err = r.continueScript(next, request, past, followUp)
	default:
		err = r.continueConversation(next, request, past, message)
	}
	if err != nil {
		return nil, err
	}
	next.secrets.withheld.Store(hasMarks(past))
	begin.Message = next.mask(begin.Message)
	return next, r.admit(next, func(src store.Source) error { return r.options.Store.AddRun(src, begin) })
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

// correct reports whether a model's run took the message for its next turn, and withdraws an
// action that waits. A run that is just ending does not take it, and is waited for.
func (r *run) correct(message string) (taken bool) {
	if r.isScript() || r.remote != nil || message == "" {
		return false
	}
	_ = r.record(func(log *store.Store, src store.Source) error {
		if taken = r.control.State() != control.Stopped && r.inbox.put(message); !taken {
			return nil
		}
		event := src.Event(store.Message)
		event.Text = r.mask(message)
		return log.AddMessage(event)
	})
	if call := r.acting.Load(); taken && call != nil && (r.consent.Asking() || r.control.State() == control.Paused) {
		call.cancel(errWithdrawn)
	}
	if !taken {
		select {
		case <-r.done:
		case <-time.After(2 * lastPictureWait):
		}
	}
	return taken
}

// mustHaveEnded also waits out a wind-down, so that a client may act on run_finished at once.
func (r *Runner) mustHaveEnded(ctx context.Context, id string) error {
	glimpses(ctx, r.find(id))
	if r.find(id) != nil {
		return refuse(NotNow, "task %s is still live: stop it, or wait for it to end", id)
	}
	return nil
}

// Delete removes a task that has ended, with its screenshots.
func (r *Runner) Delete(ctx context.Context, id string) error {
	r.historyMu.Lock()
	defer r.historyMu.Unlock()
	if err := r.mustHaveEnded(ctx, id); err != nil {
		return err
	}
	if _, err := r.options.Store.Task(ctx, id); err != nil {
		return err
	}
	r.mu.Lock()
	r.conversations = r.conversations.without(id)
	r.mu.Unlock()
	r.kept.discard(id)
	return r.options.Store.DeleteTask(id)
}
