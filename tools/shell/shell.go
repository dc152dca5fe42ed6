// Package shell is the tool that runs a command.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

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
}

// Tool returns the tool.
func Tool() tools.Tool {
	return tools.Define[shell]("shell", hitl.Shell, "Run a command and get its output. What it leaves in the background ends with the run.")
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
		text += fmt.Sprintf(" in %q", s.Cwd)
	}
	if len(s.Env) > 0 {
		text += fmt.Sprintf(" with %q", s.Env.Entries())
	}
	return text + ": " + tools.Visible(s.Command)
}

func (s shell) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	dir, err := env.Folder(s.Cwd)
	if err != nil {
		return tools.Result{}, err
	}
	tree, kill, err := env.Kit.NewTree(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	line := proc.Shell(s.Command)
	cmd := tree.Command(slices.Concat(env.Environ, s.Env.Entries()), line[0], line[1:]...)
	cmd.Dir = dir
	output := newOutput(env.Output)
	exited, drained, err := start(cmd, output, kill)
	if err != nil {
		kill()
		return tools.Result{}, fmt.Errorf("cannot run the command: %w", err)
	}
	select {
	case code := <-exited:
		if code < 0 {
			err = errors.New("the command was killed")
		} else if code > 0 {
			err = fmt.Errorf("the command ended with exit code %d", code)
		}
		select {
		case <-drained:
		case <-time.After(drainWait):
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		go kill() // the run's end waits for it
		err = fmt.Errorf("%w; the command and all that it started were killed", context.Cause(ctx))
	}
	return tools.Result{Text: output.end()}, err
}

// start calls gone once the whole tree has ended by itself.
func start(cmd *exec.Cmd, output io.Writer, gone func()) (exited <-chan int, drained <-chan struct{}, err error) {
	text, textEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	cmd.Stdout, cmd.Stderr = textEnd, textEnd
	exited, err = proc.Start(cmd, gone)
	if err = errors.Join(err, textEnd.Close()); err != nil {
		return nil, nil, errors.Join(err, text.Close())
	}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer text.Close()
		_, _ = io.Copy(output, text) // a pipe ends, and output takes all
	}()
	return exited, copied, nil
}
