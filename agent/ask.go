package agent

import (
	"context"
	"errors"
	"strings"

	"reins/tools"
)

// askUser is the tool with which a model ends its run until the person has answered.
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

func (a askUser) Run(context.Context, *tools.Env) (tools.Result, error) {
	return tools.Result{Text: "Asked. The answer comes as the owner's next message.", Question: a.Question}, nil
}
