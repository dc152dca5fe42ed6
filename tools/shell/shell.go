// Package shell is the tool that runs a command.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/hitl"
	"reins/tools"
)

// drainWait is how long output may go on after the command has ended: a child
// in the background can hold the pipe open for ever.
const drainWait = 50 * time.Millisecond

type shell struct {
	Command string          `json:"command" jsonschema:"for bash, or on Windows for cmd; it gets no input"`
	Cwd     string          `json:"cwd,omitempty" jsonschema:"the folder to run it in"`
	Env     tools.Variables `json:"env,omitempty" jsonschema:"variables to add to its environment"`
	MayExit int             `json:"may_exit,omitempty" jsonschema:"an exit code that is no failure, beside 0"`
}

// Tool returns the tool.
func Tool() tools.Tool {
	tool := tools.Define[shell]("shell", hitl.Shell, "Run a command and get its output. What it leaves in the background ends with the run.")
	tool.Desktop = tools.PrivateDesktop
	return tool
}

func (s shell) Check(tools.View) error {
	if strings.TrimSpace(s.Command) == "" || strings.Contains(s.Command, "\x00") {
		return errors.New("command is empty, or holds a NUL")
	}
	if runtime.GOOS == "windows" {
		return errors.Join(s.Env.Check(), s.checkForCmd())
	}
	return s.Env.Check()
}

// checkForCmd keeps a value from becoming a command: cmd.exe puts it in the place of %NAME%, and only then reads the line.
func (s shell) checkForCmd() error {
	command := strings.ToUpper(s.Command)
	for _, entry := range s.Env.Entries() {
		name, value, _ := strings.Cut(entry, "=")
		opening := "%" + strings.ToUpper(name)
		if strings.ContainsAny(value, "&|<>^\"%\r\n") && (strings.Contains(command, opening+"%") || strings.Contains(command, opening+":")) {
			return fmt.Errorf("cmd.exe would read the value of %%%s%% as a part of the command: have the program read the variable itself", name)
		}
	}
	return nil
}

func (s shell) Describe() string {
	text := "Run"
	if s.Cwd != "" {
		text += " in " + tools.Quote(s.Cwd)
	}
	if len(s.Env) > 0 {
		text += fmt.Sprintf(" with %q", s.Env.Entries())
	}
	return text + ": " + tools.Visible(s.Command)
}

func (s shell) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	dir, err := env.Folder(s.Cwd)
	if err != nil {
		return tools.Result{}, tools.NotStarted{Err: err}
	}
	tree, kill, err := env.Resources.NewTree(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	line := proc.Shell(s.Command)
	child := proc.Child{Program: line[0], Args: line[1:], Env: slices.Concat(unattended(env.Environ), s.Env.Entries()), Dir: dir, Tree: tree}
	output, screen := newOutput(env.Output), newScreenWatch()
	end := func() {
		kill()
		control.Forget(ctx, tree)
	}
	var stdout *standardOutput
	if env.KeepsValue {
		if stdout, err = newStandardOutput(output); err != nil {
			kill()
			return tools.Result{}, tools.NotStarted{Err: err}
		}
		defer stdout.writeEnd.Close()
		child.Stdout = stdout.writeEnd
	}
	var command running
	err = control.StartSuspendable(ctx, tree, func() (err error) {
		command, err = start(child, io.MultiWriter(output, screen), end)
		return err
	})
	if err != nil {
		kill()
		return tools.Result{}, tools.NotStarted{Err: fmt.Errorf("cannot run the command: %w", err)}
	}
	code, err := command.wait(ctx, screen)
	switch {
	case err != nil:
		go end() // the run's end waits for it
		err = fmt.Errorf("%w; the command and all that it started were killed", err)
	case code < 0:
		err = errors.New("the command was killed")
	case code > 0 && code != s.MayExit:
		s.MayExit = code
		err = tools.Repeatable{Err: fmt.Errorf("the command ended with exit code %d", code), Replay: tools.NewReplay("", s, "")}
	}
	var result tools.Result
	if stdout != nil && err == nil {
		result.Value = stdout.value(ctx)
	}
	result.Text = output.end()
	return result, err
}

// running is a command that has been started.
type running struct {
	exited  <-chan int
	drained <-chan struct{} // closed at the end of its output
}

// wait returns the exit code, or else why the command must be killed.
func (r running) wait(ctx context.Context, screen *screenWatch) (code int, err error) {
	// limited is ctx, with a limit while a full-screen program runs.
	limited, cancel := ctx, func() {}
	defer func() { cancel() }()
	for {
		select {
		case fullScreen := <-screen.changed:
			cancel()
			limited = ctx
			if fullScreen {
				limited, cancel = control.WithTimeout(ctx, fullScreenGrace, errFullScreen)
			}
		case <-limited.Done():
			return 0, context.Cause(limited)
		case code := <-r.exited:
			select {
			case <-r.drained:
			case <-time.After(drainWait):
			case <-ctx.Done():
			}
			return code, context.Cause(ctx)
		}
	}
}

// start calls gone once the whole tree has ended by itself.
func start(child proc.Child, output io.Writer, gone func()) (running, error) {
	text, textEnd, err := os.Pipe()
	if err != nil {
		return running{}, err
	}
	child.Stderr, child.OnTreeEnd = textEnd, gone
	if child.Stdout == nil {
		child.Stdout = textEnd
	}
	process, err := child.Start()
	err = errors.Join(err, textEnd.Close())
	if err != nil {
		return running{}, errors.Join(err, text.Close())
	}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer text.Close()
		_, _ = io.Copy(output, text) // a pipe ends, and output takes all
	}()
	return running{exited: process.Exited, drained: copied}, nil
}
