package local

import (
	"errors"
	"regexp"
	"strings"

	"reins/agent/planner/model/conversation"
)

var (
	// thinking is what a server leaves in the text if it does not know the model's format. Its start may be in the prompt.
	thinking = regexp.MustCompile(`(?s)^.*</think>|^\s*<think>.*$`)
	// textCall is how the open models' templates spell a call.
	textCall = regexp.MustCompile(`<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call|` +
		"(?m)^[\\s\\[]*" + `\{\s*"name"\s*:\s*"\w+"\s*,\s*"(arguments|parameters)"\s*:`)

	errTextCall = errors.New("the model wrote a tool call as text, which its server did not read as one: check that the server has tool calls turned on")
)

// Check returns an error for a reply that would end the task by mistake:
// it has no calls, and is either empty or a call written as text.
func (m Model) Check(reply conversation.Reply) error {
	if len(reply.ToolCalls) > 0 || len(m.Functions) == 0 {
		return nil
	}
	said := thinking.ReplaceAllString(reply.Text, "")
	switch {
	case strings.TrimSpace(said) == "":
		return conversation.ErrEmpty
	case textCall.MatchString(said):
		return errTextCall
	}
	return nil
}
