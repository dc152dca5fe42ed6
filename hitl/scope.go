// Package hitl keeps the human in the loop: the scopes that a call may need,
// the grants that a run holds, and the confirmations that wait for an answer.
package hitl

import (
	"fmt"
	"strings"
)

// Scope names a kind of action that a person can allow.
type Scope string

// The scopes that today's tools ask for.
const (
	Screen Scope = "screen"
	Input  Scope = "input"
	Launch Scope = "launch"
)

// Safety stands in a Request for a vendor's own safety prompt. It can never be granted.
const Safety Scope = "safety"

// ParseScope checks a scope as a person wrote it. It takes the reserved names
// too: granting one that no tool asks for allows nothing.
func ParseScope(text string) (Scope, error) {
	kind, detail, qualified := strings.Cut(strings.TrimSpace(text), ":")
	kind = strings.ToLower(kind)
	switch Scope(kind) {
	case Screen, Input, Launch, "clipboard", "shell", "net":
		if !qualified {
			return Scope(kind), nil
		}
		return "", fmt.Errorf("scope %q cannot be narrowed to %q: allow %q, or leave it out and be asked", kind, detail, kind)
	case "files", "mcp":
		if detail != "" {
			return Scope(kind + ":" + detail), nil
		}
	}
	return "", fmt.Errorf("unknown scope %q: use screen, input or launch", text)
}

// Warning says what a person gives away with the scope.
func (s Scope) Warning() string {
	switch s {
	case Input:
		return "With a terminal in reach, the mouse and keyboard can do all that you can."
	case Launch:
		return "A launched program runs with your full authority."
	case Safety:
		return "The model's maker wants you to check this action first."
	default:
		return "The task sees all that is on the screen."
	}
}
