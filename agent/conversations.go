package agent

import (
	"fmt"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/store"
	"reins/tools"
)

func (r *Runner) continueConversation(next *run, request Request, past store.TaskDetail, message string) (err error) {
	if message == "" {
		return refuse(Invalid, "a follow-up needs text")
	}
	if next.plan, err = r.prepareFrom(request, nil); err != nil {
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
	next.secrets.all.Add(kept.secrets...)
	next.secrets.inScript.Add(kept.secrets...)
	next.inheritHistory(kept.planner)
	next.news = kept.news
	next.news.Message, next.news.Observed = joinMessages(kept.news.Message, message), nil // the screen has moved on
	return nil
}

// inheritHistory gives the plan's planner an earlier one's history, also if setup opens it again with more tools.
// The planner itself is new, so that a key or a setting that has been corrected counts.
func (p *plan) inheritHistory(earlier planner.Planner) {
	inherit := func(fresh planner.Planner) {
		if heir, ok := fresh.(planner.Continuer); ok {
			heir.ContinueFrom(earlier)
		}
	}
	inherit(p.planner)
	open := p.reopen
	p.reopen = func(offered tools.Registry) (planner.Planner, error) {
		fresh, err := open(offered)
		inherit(fresh)
		return fresh, err
	}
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
	planner planner.Planner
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
	latest := conversation{taskID: ended.taskID, planner: ended.planner, news: ended.news, secrets: ended.secrets.all.Secrets()}
	kept := append(r.conversations.without(ended.taskID), latest)
	r.conversations = slices.Delete(kept, 0, max(0, len(kept)-keptConversations))
}
