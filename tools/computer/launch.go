package computer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/control/proc"
	"reins/control/userpath"
	"reins/hitl"
	"reins/tools"
)

// earlyExit is how long a program is watched for failing at once.
const earlyExit = 100 * time.Millisecond

type launch struct {
	Command string          `json:"command" jsonschema:"a program's name or path; no shell reads it"`
	Args    []string        `json:"args,omitempty" jsonschema:"its arguments"`
	Cwd     string          `json:"cwd,omitempty" jsonschema:"the folder to start it in"`
	Env     tools.Variables `json:"env,omitempty" jsonschema:"variables to add to its environment"`
}

func launchTool() tools.Tool {
	return tools.Define[launch]("launch", hitl.Launch, "Start an application, without waiting for it to end.")
}

func (l launch) Check(tools.View) error {
	if strings.TrimSpace(l.Command) == "" {
		return errors.New("command is empty")
	}
	return l.Env.Check()
}

// Describe leaves nothing out: a variable can change what a program does as
// much as an argument can.
func (l launch) Describe() string {
	text := "Launch " + quoteWords(append([]string{l.Command}, l.Args...))
	if l.Cwd != "" {
		text += " in " + quoteWords([]string{l.Cwd})
	}
	if len(l.Env) > 0 {
		text += " with " + quoteWords(l.Env.Entries())
	}
	return text
}

func quoteWords(list []string) string {
	shown := slices.Clone(list)
	for i, word := range shown {
		if quoted := tools.Quote(word); word == "" || strings.Contains(word, " ") || quoted != `"`+word+`"` {
			shown[i] = quoted
		}
	}
	return strings.Join(shown, " ")
}

func (l launch) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	dir, err := env.Folder(l.Cwd)
	if err != nil {
		return tools.Result{}, tools.NotStarted{Err: err}
	}
	// No context: what launch opens outlives a stop, so that the person loses no work.
	child := proc.Child{
		Program: userpath.Expand(l.Command), Args: userpath.ExpandArgs(l.Args),
		Env: slices.Concat(env.Environ, []string{"PWD=" + dir}, l.Env.Entries()), Dir: dir, Tree: env.Tree,
	}
	if child.NotInstalled() {
		return tools.Result{}, tools.NotStarted{Err: fmt.Errorf("there is no program %q: install it, or give its full path; its arguments go in args", l.Command)}
	}
	env.Seat.Launching()
	if err := context.Cause(ctx); err != nil {
		return tools.Result{}, tools.NotStarted{Err: err}
	}
	process, err := child.Launch()
	if err != nil {
		return tools.Result{}, tools.NotStarted{Err: fmt.Errorf("cannot start %q: %w", l.Command, err)}
	}
	defer env.Seat.Launched()
	select {
	case code := <-process.Exited:
		if code != 0 {
			return tools.Result{}, fmt.Errorf("%q ended at once: exit status %d", l.Command, code)
		}
	case <-time.After(earlyExit):
	case <-ctx.Done():
	}
	return tools.Result{Text: "Started"}, nil
}
