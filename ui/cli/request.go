package cli

import (
	"cmp"
	"fmt"
	"strings"

	"reins/hitl"
	"reins/tools"
)

const (
	// These are assumed when the terminal's size is unknown.
	defaultRows, defaultColumns = 24, 80
	// repeatedLength is how much of a long action is said again beside the question.
	repeatedLength = 200
)

// describeRequest shows all of a request. If its start will have scrolled away
// by the time of the question, it ends by saying so, and repeats that start.
func (s screen) describeRequest(request hitl.Request) string {
	who := "Task " + request.TaskID
	if request.Worker != "" {
		who += ", on the worker " + request.Worker + ","
	}
	action, rest, hasRest := strings.Cut(request.Action, "\n")
	if request.Window != "" {
		action += `, in the window "` + request.Window + `"`
	}
	if hasRest {
		action += "\n" + rest
	}
	parts := []string{s.hangingIndent(quoteMark, fmt.Sprintf("%s asks for %s: %s", who, tools.Line(request.Scopes()), action))}
	if request.Reason != "" {
		parts = append(parts, s.hangingIndent(quoteMark, "The reason given: "+request.Reason))
	}
	if request.AfterStop {
		parts = append(parts, "It comes after a stop of everything, so what it was allowed up front does not count.")
	}
	text := strings.Join(append(parts, request.Warning), "\n")

	wrapped := screen{columns: cmp.Or(s.columns, defaultColumns)}.hangingIndent("", text)
	if rows := strings.Count(wrapped, "\n") + 1; rows >= cmp.Or(s.rows, defaultRows) {
		text += fmt.Sprintf("\nThis request fills %d rows: scroll up and read all of it. It begins:\n", rows)
		text += s.hangingIndent(quoteMark, fmt.Sprintf("%s asks for %s: %s", who, startOf(request.Scopes()), startOf(request.Action)))
	}
	return text
}

func startOf(text string) string {
	line := tools.Line(text)
	if start := fmt.Sprintf("%.*s", repeatedLength, line); start != line {
		return start + "…"
	}
	return line
}

// describeAnswer says what a decision has allowed or refused.
func (s screen) describeAnswer(request hitl.Request, decision hitl.Decision) string {
	switch decision {
	case hitl.Once:
		return s.hangingIndent(quoteMark, "Allowed once: "+request.Action)
	case hitl.Task:
		return s.hangingIndent(quoteMark, "Allowed for this task: "+request.Action) + "\n" + s.hangingIndent(quoteMark, "The task now holds "+tools.Line(request.Scopes())+".")
	default:
		return s.hangingIndent(quoteMark, "Denied: "+request.Action)
	}
}
