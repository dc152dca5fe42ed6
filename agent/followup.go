package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/agent/planner"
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
	spec, err := r.options.Store.Spec(ctx, id)
	if err != nil {
		return nil, err
	}
	var request Request
	if err := json.Unmarshal(spec, &request); err != nil {
		return nil, err
	}
	request.Allow, request.Rehearse = followUp.Allow, followUp.Rehearse
	next := &run{taskID: id, guest: guest, number: past.Run + 1, steps: len(past.Steps), replies: len(past.Replies)}
	switch {
	case past.Model == RemoteModel:
		return nil, refuse(NotNow, "an MCP client plans this task: write to that client")
	case request.isScript():
		message, err = r.continueScript(next, request, past, followUp)
	default:
		err = r.continueConversation(next, request, past, message)
	}
	if err != nil {
		return nil, err
	}
	return next, r.admit(next, func(src store.Source) error { return r.options.Store.AddRun(src, next.mask(message)) })
}

// correct reports whether a model's run took the message for its next turn. One
// that is just ending does not, and is waited for.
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

func (r *Runner) continueConversation(next *run, request Request, past store.TaskDetail, message string) (err error) {
	if message == "" {
		return refuse(Invalid, "a follow-up needs text")
	}
	if next.plan, err = r.prepare(request, 0); err != nil {
		return err
	}
	if past.Desktop == PrivateDesktop && !r.kept.has(next.taskID) {
		message = "(The desktop is a new, empty one: the last one ended with its run.)\n" + message
	}
	r.mu.Lock()
	kept, found := r.conversations.find(next.taskID)
	r.mu.Unlock()
	if !found {
		next.news.Message = recap(past) + message
		return nil
	}
	next.secrets.add(kept.secrets...)
	if next.news = kept.news; kept.planner != nil {
		next.planner, next.reopen = kept.planner, nil
	}
	next.news.Message, next.news.Observed = joinMessages(kept.news.Message, message), nil // the screen has moved on
	return nil
}

// recap stands in for a history that is no longer in memory.
func recap(past store.TaskDetail) string {
	const mostSteps = 50
	var text strings.Builder
	text.WriteString("This task began earlier. A summary from its log:\n")
	recent := past.Steps[max(0, len(past.Steps)-mostSteps):]
	for _, run := range past.Runs {
		fmt.Fprintf(&text, "The owner said: %s\n", run.Message)
		for _, step := range recent {
			if step.Run == run.N {
				fmt.Fprintf(&text, "- %s: %s %s\n", step.Summary, step.Status, step.Error)
			}
		}
		for _, reply := range slices.Backward(past.Replies) {
			if reply.Run == run.N && reply.Text != "" {
				fmt.Fprintf(&text, "You last said: %s\n", reply.Text)
				break
			}
		}
		fmt.Fprintf(&text, "That run ended as %s. %s\n", run.Status, run.Detail)
	}
	return text.String() + "\nNow the owner says: "
}

// keptConversations bounds the memory that ended tasks' screenshots take.
const keptConversations = 4

// conversation is a model's history, with what it has yet to be told.
type conversation struct {
	taskID  string
	planner planner.Planner // nil if no run has got through its setup
	news    planner.News
	secrets []string // its history holds them
}

// conversations are the latest ones, oldest first.
type conversations []conversation

func (c conversations) find(taskID string) (conversation, bool) {
	if at := slices.IndexFunc(c, func(kept conversation) bool { return kept.taskID == taskID }); at >= 0 {
		return c[at], true
	}
	return conversation{}, false
}

func (c conversations) without(taskID string) conversations {
	return slices.DeleteFunc(c, func(kept conversation) bool { return kept.taskID == taskID })
}

func (r *Runner) keepConversation(ended *run) {
	if ended.isScript() || ended.remote != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	latest := conversation{taskID: ended.taskID, news: ended.news, secrets: ended.secrets.list()}
	if ended.reopen == nil {
		latest.planner = ended.planner
	}
	kept := append(r.conversations.without(ended.taskID), latest)
	r.conversations = slices.Delete(kept, 0, max(0, len(kept)-keptConversations))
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
	kept, _ := r.kept.take(id)
	closeDesk(kept)
	return r.options.Store.DeleteTask(id)
}
