// Package tools is the tool type and the registry. A tool is a struct of
// arguments that can check, describe and run itself; its schema comes from
// that struct. The loop, not the tool, asks for consent and keeps the clocks.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/control/proc"
	"reins/control/userpath"
	"reins/hitl"
	"reins/tools/desktop"
	"reins/tools/picture"
	"reins/tools/seat"
	"reins/tools/spelling"
)

// Action is one call, with its arguments.
type Action interface {
	// Check finds all that is wrong with the arguments, with no side effect.
	Check(View) error
	// Describe says in full what will happen, for the person who approves it.
	Describe() string
	// Run must return soon after ctx ends. It is called only after Check.
	Run(ctx context.Context, env *Env) (Result, error)
}

// Scoped is an action whose arguments say what it needs consent for.
type Scoped interface {
	Scopes(env *Env) ([]hitl.Scope, error)
}

// Env is what an action works with.
type Env struct {
	// Seat is nil while the run has no desktop. It is never nil for a tool that needs one.
	Seat   *seat.Session
	Access desktop.Accessibility
	View   View
	// Environ is a child process's environment, with no secret in it.
	Environ []string
	// Tree holds the processes that end with a private desktop. It is nil on the person's.
	Tree *proc.Tree
	// Dir is where relative paths start.
	Dir string
	// Listing holds nil until the run has listed elements.
	Listing   *atomic.Pointer[Listing]
	Resources *RunResources
	// Has reports whether the run holds a grant.
	Has func(hitl.Scope) bool

	// The fields below are valid for one call only.

	// Aim is what the action's own Aim returned.
	Aim Aim
	// Secret says that the call's arguments hold a secret. Its result must not quote what a field made of them, as the redactor would not know that.
	Secret bool
	// KeepsValue says that a script will keep the call's value. A tool may spare itself the work otherwise.
	KeepsValue bool
	// ActingSince is when the run, or its current row, began its first step that changes something. It is zero before that.
	ActingSince time.Time
	// Scopes are those that the call was allowed.
	Scopes []hitl.Scope
	// Confirm asks for one more, unless the run holds it.
	Confirm func(context.Context, hitl.Scope) error
	// Output shows the person text as it comes.
	Output func(string)
	// Nest runs a subtask. It is nil for every other tool.
	Nest func(ctx context.Context, goal, model string) (string, error)
}

// Folder returns the full path of a folder to start a program in.
func (e *Env) Folder(dir string) (string, error) {
	dir = userpath.Expand(dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(e.Dir, dir)
	}
	if info, err := e.Resources.World().Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %q to start in", dir)
	}
	return dir, nil
}

// Result is what an action gives back.
type Result struct {
	Text string
	// Value is nil if the call has none.
	Value   *Value
	Picture *picture.Picture
	// View, if not nil, is how the planner counts places once it has seen the picture.
	View *View
	// Question, if not empty, ends the run until the person has answered it.
	Question string
	// Found is the window in which a wait saw what it waited for, or NoWindow.
	Found desktop.WindowID
}

// Tool is a kind of action.
type Tool struct {
	Name        string
	Description string
	Scope       hitl.Scope // empty if it needs no consent
	// SendsInput says that it may use the mouse or the keyboard.
	SendsInput bool
	// Looks says that it only tells the planner something, and so has no place in an exported script.
	Looks bool
	// Types says that its arguments may be a password, which is known only once it has been aimed.
	Types bool
	// Waits says that it only lets time pass.
	Waits bool
	// Nests says that its work is done by a loop of its own, through Env.Nest.
	Nests bool
	// Sequences says that its actions are Sequences.
	Sequences bool
	// Desktop says when it needs one.
	Desktop DesktopNeed
	Schema  *jsonschema.Schema
	foreign json.RawMessage // another program's schema, which that program checks
	// freeNames says that any name is an argument.
	freeNames bool
	decode    func(json.RawMessage) (Action, error)
}

// Define makes a tool of the action type A.
func Define[A Action](name string, scope hitl.Scope, description string) Tool {
	return Tool{Name: name, Description: description, Scope: scope, SendsInput: scope == hitl.Input, Looks: scope == hitl.Screen, Schema: schemaFor[A](), Desktop: needOf(scope),
		decode: func(args json.RawMessage) (Action, error) {
			var action A
			err := json.Unmarshal(args, &action)
			return action, err
		}}
}

// DefineFree is Define for a tool that needs no consent, and whose arguments have names of the caller's choosing.
func DefineFree[A Action](name, description string, schema *jsonschema.Schema) Tool {
	tool := Define[A](name, "", description)
	tool.Schema, tool.freeNames = schema, true
	return tool
}

// ScopesOf returns all that an action of the tool needs consent for.
func (t Tool) ScopesOf(action Action, env *Env) ([]hitl.Scope, error) {
	if scoped, ok := action.(Scoped); ok {
		return scoped.Scopes(env)
	} else if t.Scope == "" {
		return nil, nil
	}
	return []hitl.Scope{t.Scope}, nil
}

// ChangesScreen reports whether a planner needs to be told how the desktop stands after a call of the tool.
func (t Tool) ChangesScreen() bool { return t.Scope == hitl.Input || t.Scope == hitl.Launch || t.Waits }

// ReadOnly reports whether no call of the tool can change anything, or reach beyond the screen and reins's own files.
func (t Tool) ReadOnly() bool {
	return t.Scope == hitl.Screen || t.Scope == "" && !t.Sequences && !t.Nests
}

// Looking marks a tool that only looks.
func (t Tool) Looking() Tool {
	t.Looks = true
	return t
}

// Foreign wraps another program's tool, whose arguments that program checks.
func Foreign(name string, scope hitl.Scope, description string, schema json.RawMessage, decode func(json.RawMessage) (Action, error)) Tool {
	var outline struct{ Required []string }
	_ = json.Unmarshal(schema, &outline) // a faulty schema requires nothing
	return Tool{Name: name, Description: description, Scope: scope, Schema: &jsonschema.Schema{Required: outline.Required}, foreign: schema, decode: decode}
}

// Registry is the tools that a task is offered.
type Registry []Tool

// Names lists the tools.
func (r Registry) Names() []string {
	names := make([]string, len(r))
	for i, tool := range r {
		names[i] = tool.Name
	}
	return names
}

// Find returns the named tool, whatever the letter case.
func (r Registry) Find(name string) (Tool, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if at := slices.IndexFunc(r, func(tool Tool) bool { return tool.Name == name }); at >= 0 {
		return r[at], nil
	}
	return Tool{}, fmt.Errorf("this task has no tool %q: %s", name, spelling.Hint(name, r.Names()))
}

// Has reports whether the named tool is among them.
func (r Registry) Has(name string) bool {
	return slices.ContainsFunc(r, func(tool Tool) bool { return tool.Name == name })
}

// Without returns all but the named tools.
func (r Registry) Without(names ...string) Registry {
	return slices.DeleteFunc(slices.Clone(r), func(tool Tool) bool { return slices.Contains(names, tool.Name) })
}

// Only returns the named tools; nil names means all.
func (r Registry) Only(names []string) (Registry, error) {
	if names == nil {
		return r, nil
	}
	only := Registry{}
	for _, name := range names {
		tool, err := r.Find(name)
		if err != nil {
			return nil, err
		}
		if !only.Has(tool.Name) {
			only = append(only, tool)
		}
	}
	return only, nil
}

// Decode turns a call into an action that has not been checked, and so must not be run.
func (r Registry) Decode(name string, args json.RawMessage) (Action, error) {
	tool, err := r.Find(name)
	if err != nil {
		return nil, err
	}
	return tool.parse(args)
}

// Prepare turns a call into an action that is ready to run.
func (r Registry) Prepare(name string, args json.RawMessage, view View) (Tool, Action, error) {
	tool, err := r.Find(name)
	if err != nil {
		return tool, nil, err
	}
	action, err := tool.parse(args)
	if err == nil {
		err = action.Check(view)
	}
	if err != nil {
		return tool, nil, fmt.Errorf("%s: %w", tool.Name, err)
	}
	return tool, action, nil
}
