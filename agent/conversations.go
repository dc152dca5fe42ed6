package agent

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"reins/agent/planner"
	"reins/agent/planner/model"
	"reins/store"
	"reins/store/redact"
)

// continueConversation plans the run in which a model hears a follow-up.
func (r *Runner) continueConversation(request Request, past store.TaskDetail, message string) (*plan, error) {
	if message == "" {
		return nil, refuse(Invalid, "a follow-up needs text")
	}
	if past.Desktop == PrivateDesktop && !r.options.Desktops.IsKept(past.ID) {
		message = "(The desktop is a new, empty one: the last one ended with its run.)\n" + message
	}
	kept, found := r.conversations.find(past.ID)
	if !found {
		message = recap(past) + message
	}
	kept.history.Unheard.Message = planner.JoinMessages(kept.history.Unheard.Message, message)
	p, err := r.planGoal(request, kept.history)
	if err != nil {
		return nil, err
	}
	p.secrets.Inherit(kept.secrets)
	p.secrets.Withheld.Store(hasMarks(past))
	return p, nil
}

// hasMarks reports whether a task's model may have been shown a mark in an earlier run.
func hasMarks(past store.TaskDetail) bool {
	inMessage := func(run store.Run) bool { return strings.Contains(run.Message, redact.Mark) }
	inStep := func(step store.Step) bool { return strings.Contains(step.Summary+step.Output+step.Error, redact.Mark) }
	return slices.ContainsFunc(past.Runs, inMessage) || slices.ContainsFunc(past.Steps, inStep)
}

// recap stands in for a history that is no longer in memory.
func recap(past store.TaskDetail) string {
	const maxSteps = 50
	var text strings.Builder
	text.WriteString("This task began earlier. A summary from its log:\n")
	recent := past.Steps[max(0, len(past.Steps)-maxSteps):]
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

// conversation is what is kept in memory of a model's task between two runs.
type conversation struct {
	taskID  string
	history model.History
	secrets []string // its history holds them
}

// conversations are the latest ones. The zero value is ready.
type conversations struct {
	mu   sync.Mutex
	list []conversation // oldest first
}

func (c *conversations) find(taskID string) (conversation, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.list, func(kept conversation) bool { return kept.taskID == taskID }); at >= 0 {
		return c.list[at], true
	}
	return conversation{}, false
}

func (c *conversations) forget(taskID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = slices.DeleteFunc(c.list, func(kept conversation) bool { return kept.taskID == taskID })
}

func (c *conversations) keep(latest conversation) {
	c.forget(latest.taskID)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = append(c.list, latest)
	c.list = slices.Delete(c.list, 0, max(0, len(c.list)-keptConversations))
}
