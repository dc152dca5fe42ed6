package loop

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/control"
	"reins/control/userpath"
	"reins/hitl"
	"reins/tools"
)

// maxListedPaths is how many files of one step a table's request names one by
// one. Nobody would read more, so past that it names their folder.
const maxListedPaths = 20

// askForRows asks about a call of a script, and names all that the remaining branches
// and rows may need, so that allowing it for the task lets the script run to its end.
func (a *Approver) askForRows(ctx context.Context, c *call, tracker planner.Tracker) error {
	left, words := tracker.Outlook()
	offered := c.from.tools
	scopes, err := control.Abandonable(ctx, func() ([]hitl.Scope, error) {
		coming := a.lacking(scopesOfCalls(ctx, left, offered, c.env))
		if a.consent.Confined() {
			// Each application is asked for when a step is aimed at it.
			coming = slices.DeleteFunc(coming, func(scope hitl.Scope) bool { return scope == hitl.Input })
		}
		return withoutRepeats(append(a.lacking(c.scopes), coming...)), nil
	})
	if err != nil {
		return err
	}
	action := c.words + "\nAllowed once, only that step runs. Allowed for this task, " + a.options.Journal.Secrets().Mask(words)
	return a.ask(ctx, c, hitl.Request{Scope: scopes[0], Also: scopes[1:], Action: action})
}

// scopesOfCalls returns what the calls need, as far as that can be told beforehand.
func scopesOfCalls(ctx context.Context, calls []planner.Call, offered tools.Registry, env *tools.Env) []hitl.Scope {
	var byStep [][]hitl.Scope
	for _, coming := range calls {
		tool, action, err := offered.Prepare(coming.Tool, coming.Args, env.View)
		if err != nil || ctx.Err() != nil {
			break // that step will report its own fault
		}
		needed, _ := tool.ScopesOf(action, env) // likewise
		if coming.Open {
			needed = withoutMarks(needed)
		}
		for len(byStep) <= coming.Position {
			byStep = append(byStep, nil)
		}
		byStep[coming.Position] = append(byStep[coming.Position], needed...)
	}
	var scopes []hitl.Scope
	for _, needed := range byStep {
		scopes = append(scopes, gatherPaths(withoutRepeats(needed))...)
	}
	return scopes
}

// withoutMarks replaces a path that a kept value will complete by the folder that is known, unless that is the home folder
// or above. Any other scope with a mark is left out. A step is still asked about if its value leads somewhere else.
func withoutMarks(scopes []hitl.Scope) (known []hitl.Scope) {
	for _, scope := range scopes {
		start, _, hasMark := strings.Cut(scope.Detail(), "{{")
		folder := filepath.Dir(start)
		switch kind := scope.Kind(); {
		case !hasMark:
			known = append(known, scope)
		case (kind == hitl.Read || kind == hitl.Files) && !hitl.ReachOf(folder).HoldsHome():
			known = append(known, kind.Narrowed(folder))
		}
	}
	return known
}

// gatherPaths replaces a long list of one step's files by the folder that holds
// them all, unless that is the home folder or above.
func gatherPaths(scopes []hitl.Scope) []hitl.Scope {
	if len(scopes) <= maxListedPaths {
		return scopes
	}
	kind, folder := scopes[0].Kind(), scopes[0].Detail()
	for _, scope := range scopes {
		if scope.Kind() != kind || kind != hitl.Read && kind != hitl.Files {
			return scopes
		}
		for !userpath.Within(scope.Detail(), folder) {
			if folder == filepath.Dir(folder) {
				return scopes // they are on different drives
			}
			folder = filepath.Dir(folder)
		}
	}
	if hitl.ReachOf(folder).HoldsHome() {
		return scopes
	}
	return []hitl.Scope{kind.Narrowed(folder)}
}

// withoutRepeats keeps the first of each scope, in order.
func withoutRepeats(scopes []hitl.Scope) []hitl.Scope {
	seen := map[hitl.Scope]bool{}
	return slices.DeleteFunc(scopes, func(scope hitl.Scope) bool {
		repeated := seen[scope]
		seen[scope] = true
		return repeated
	})
}
