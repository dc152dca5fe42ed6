package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"reins/control/proc"
	"reins/control/userpath"
	"reins/hitl"
	"reins/tools"
	"reins/tools/apps"
)

// earlyExit is how long a program is watched for failing at once.
const earlyExit = 100 * time.Millisecond

type launch struct {
	Command string          `json:"command" jsonschema:"an application's everyday name, or a program's name or path; no shell reads it"`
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

// Aim looks for an application of that name, unless it is a path or a program on PATH.
func (l launch) Aim(_ context.Context, env *tools.Env) (tools.Aim, error) {
	if !(proc.Child{Program: userpath.Expand(l.Command)}).NotInstalled() {
		return tools.Aim{}, nil
	}
	app, err := apps.Find(l.Command, env.Environ)
	if err != nil {
		return tools.Aim{}, err
	}
	command, err := app.Command(userpath.ExpandArgs(l.Args))
	if err != nil {
		return tools.Aim{}, err
	}
	bare, err := app.Command(nil)
	found := &tools.Application{Name: app.Name, Command: command, Shown: quoteWords(bare)}
	// Relative paths in args start from the task's folder, as they do everywhere else.
	if _, missing := env.Folder(app.Dir); missing == nil && len(l.Args) == 0 {
		found.Dir = app.Dir
	}
	return tools.Aim{Application: found}, err
}

// child returns the process that the call was allowed to start.
func (l launch) child(env *tools.Env) (proc.Child, error) {
	app := cmp.Or(env.Aim.Application, &tools.Application{Command: append([]string{userpath.Expand(l.Command)}, userpath.ExpandArgs(l.Args)...)})
	dir, err := env.Folder(cmp.Or(l.Cwd, app.Dir))
	return proc.Child{
		Program: app.Command[0], Args: app.Command[1:],
		Env: slices.Concat(env.Environ, []string{"PWD=" + dir}, l.Env.Entries()), Dir: dir, Tree: env.Tree,
	}, err
}

// exitedBadly knows that Windows's Explorer, which also starts Store applications, exits with 1 when all went well.
func exitedBadly(child proc.Child, code int) bool {
	isExplorer := strings.TrimSuffix(strings.ToLower(filepath.Base(child.Program)), ".exe") == "explorer" && runtime.GOOS == "windows"
	return code != 0 && (code != 1 || !isExplorer)
}

func (l launch) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	// No context: what launch opens outlives a stop, so that the person loses no work.
	child, err := l.child(env)
	if err != nil {
		return tools.Result{}, tools.NotStarted{Err: err}
	}
	env.Seat.Launching()
	if err := context.Cause(ctx); err != nil {
		return tools.Result{}, tools.NotStarted{Err: err}
	}
	process, err := child.Launch()
	if err != nil {
		return tools.Result{}, tools.NotStarted{Err: fmt.Errorf("cannot start %q: %w", l.Command, err)}
	}
	defer env.Seat.Started(process.PID())
	select {
	case code := <-process.Exited:
		if exitedBadly(child, code) {
			return tools.Result{}, fmt.Errorf("%q ended at once: exit status %d", l.Command, code)
		}
	case <-time.After(earlyExit):
	case <-ctx.Done():
	}
	if app := env.Aim.Application; app != nil {
		return tools.Result{Text: "Started " + app.Name}, nil
	}
	return tools.Result{Text: "Started"}, nil
}
