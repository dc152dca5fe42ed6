package agent

import (
	"context"
	"errors"
	"strings"
	"sync"

	"reins/tools"
)

// needsInput ends a run that can go on only with the person's answer.
type needsInput struct{ reason, question string }

func (n *needsInput) Error() string { return n.question }

// askUser is the tool with which a model does that.
type askUser struct {
	Question string `json:"question" jsonschema:"what you need to know, or want leave for"`
}

func askUserTool() tools.Tool {
	return tools.Define[askUser]("ask_user", "", "Ask the owner something, and wait for the answer.").Looking()
}

func (a askUser) Check(tools.View) error {
	if strings.TrimSpace(a.Question) == "" {
		return errors.New("question is empty")
	}
	return nil
}

func (a askUser) Describe() string { return "Ask: " + a.Question }

func (askUser) Run(context.Context, *tools.Env) (tools.Result, error) {
	return tools.Result{Text: "Asked. The answer comes as the owner's next message."}, nil
}

func (r *run) takeQuestion() (question *needsInput) {
	question, r.question = r.question, nil
	return question
}

// errWithdrawn ends an action that was planned before the person's latest message.
var errWithdrawn = errors.New("withdrawn, as the owner has sent a message since it was planned")

// refuseIfUnread fails while the planner has yet to read a message.
func (i *inbox) refuseIfUnread() error {
	if i.waiting() {
		return errWithdrawn
	}
	return nil
}

// inbox holds the person's messages to a live run until its next turn.
type inbox struct {
	mu     sync.Mutex
	text   string
	closed bool
}

// put reports whether the run will still read the message.
func (i *inbox) put(text string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.closed {
		i.text = joinMessages(i.text, text)
	}
	return !i.closed
}

func (i *inbox) waiting() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.text != ""
}

func (i *inbox) take() (text string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	text, i.text = i.text, ""
	return text
}

func (i *inbox) closeIfEmpty() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.closed = i.closed || i.text == ""
	return i.text == ""
}

// close returns what was never read.
func (i *inbox) close() string {
	i.mu.Lock()
	i.closed = true
	i.mu.Unlock()
	return i.take()
}

func joinMessages(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }
