package agent

import (
	"context"
	"encoding/json"
	"slices"

	"reins/hitl"
	"reins/store"
	"reins/store/changes"
	"reins/tools"
)

// irreversibleSteps returns those of a task that have changed something which an undo cannot reach.
func (r *Runner) irreversibleSteps(ctx context.Context, id string) (steps []changes.Irreversible, err error) {
	task, err := r.options.Store.TaskDetail(ctx, id)
	if err != nil {
		return nil, err
	}
	request, err := r.requestOf(ctx, id)
	if err != nil {
		return nil, err
	}
	reach := undoReach{sandboxed: request.Sandbox, private: task.Desktop == PrivateDesktop, expired: r.changes.Expired(id)}
	all := r.options.Tools.All()
	for _, step := range task.Steps {
		if !step.Effect {
			continue
		}
		tool, err := all.Find(step.Tool)
		if err != nil {
			tool = tools.Tool{Scope: hitl.MCP} // only a server's tools are not among them
		}
		if reason := reach.whyNot(tool); reason != "" {
			steps = append(steps, changes.Irreversible{Step: step.N, Summary: step.Summary, Reason: reason})
		}
	}
	if !request.Sandbox || len(task.Steps) == 0 {
		return steps, nil
	}
	if first := task.Steps[0]; request.Profile != "" {
		reason := "from this step on, the task could change the kept profile " + request.Profile
		steps = append(steps, changes.Irreversible{Step: first.N, Summary: first.Summary, Reason: reason})
	}
	connections, err := r.connectionsOf(ctx, id)
	steps = append(steps, connections...)
	slices.SortStableFunc(steps, func(a, b changes.Irreversible) int { return a.Step - b.Step })
	return steps, err
}

// connectionsOf names each address that the programs in a task's sandbox have reached, at the step that had last begun by then.
func (r *Runner) connectionsOf(ctx context.Context, id string) (found []changes.Irreversible, err error) {
	const page = 1000
	var latest store.Step
	named := map[string]bool{}
	for after := int64(0); ; {
		entries, err := r.options.Store.Events(ctx, id, after, page)
		if err != nil || len(entries) == 0 {
			return found, err
		}
		for _, entry := range entries {
			var event store.Event
			if err := json.Unmarshal(entry.Data, &event); err != nil {
				return found, err
			}
			switch {
			case event.Type == store.StepStarted && event.Step != nil:
				latest = *event.Step
			case event.Type == store.SandboxConnecting && !named[event.Text]:
				named[event.Text] = true
				reason := "a program in the sandbox connected to " + event.Text + ", and may have sent something"
				found = append(found, changes.Irreversible{Step: latest.N, Summary: latest.Summary, Reason: reason})
			}
			after = entry.ID
		}
	}
}

// undoReach is what decides how much of a task an undo can take back.
type undoReach struct {
	sandboxed, private bool
	// expired says that its backups have been dropped.
	expired bool
}

// whyNot returns "" for a tool whose effect is undone, or that has none of its own.
func (u undoReach) whyNot(tool tools.Tool) string {
	switch scope := tool.Scope; {
	case scope == "" || scope == hitl.Screen || scope == hitl.Read:
		return ""
	case scope == hitl.Net && u.sandboxed:
		return "it may have sent something to a website"
	case scope == hitl.Net:
		return "it may have sent something to a website, or saved a download"
	case scope == hitl.MCP:
		return "an MCP server carried it out"
	case u.expired && (u.sandboxed || scope == hitl.Files):
		return "the task's backups were dropped to stay within undo_max_mb"
	case u.sandboxed || scope == hitl.Files:
		return ""
	case scope == hitl.Shell || scope == hitl.Launch:
		return "it ran a program outside a sandbox"
	case u.private:
		return "it was input to a program outside a sandbox"
	}
	return "it was input on your own desktop"
}
