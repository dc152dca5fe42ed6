package tray

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/hitl"
	"reins/tools"
)

// maxLineLength is the most characters in a line that a notification can be trusted to show uncut.
const maxLineLength = 120

var answerLabels = map[hitl.Decision]string{hitl.Once: "Allow once", hitl.Task: "Allow for this task", hitl.Deny: "Deny"}

// question is a request as a notification puts it.
type question struct {
	title, body string
	answers     []hitl.Decision
}

// questionFor offers to allow a request only if the notification shows all of it.
func questionFor(request hitl.Request, showsBody bool) question {
	var kinds []string
	narrowed := false
	for _, scope := range append([]hitl.Scope{request.Scope}, request.Also...) {
		narrowed = narrowed || scope != scope.Kind()
		if !slices.Contains(kinds, string(scope.Kind())) {
			kinds = append(kinds, string(scope.Kind()))
		}
	}
	action := request.Action
	if request.Window != "" {
		action += ", in " + request.Window
	}
	if request.Reason != "" {
		action += ". The reason given: " + request.Reason
	}
	lines := []string{action}
	if narrowed {
		lines = append(lines, "It asks for "+tools.Line(request.Scopes()))
	}

	q := question{title: "A task asks for " + strings.Join(kinds, " and "), answers: []hitl.Decision{hitl.Once, hitl.Task, hitl.Deny}}
	// Desktops cut a body after a few lines, or join them into one.
	tooLong := func(line string) bool {
		return utf8.RuneCountInString(line) > maxLineLength || strings.Contains(line, "\n")
	}
	switch {
	case !showsBody || slices.ContainsFunc(lines, tooLong):
		q.answers = []hitl.Decision{hitl.Deny}
		firstLine, _, _ := strings.Cut(action, "\n")
		lines = []string{"Open the dashboard to read all of it. It begins:", fmt.Sprintf("%.*s…", maxLineLength, tools.Line(firstLine))}
	case request.Scope == hitl.Safety:
		q.answers = []hitl.Decision{hitl.Once, hitl.Deny}
	}
	q.body = strings.Join(append(lines, request.Warning), "\n")
	return q
}
