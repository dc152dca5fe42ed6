package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/control"
	"reins/control/userpath"
	"reins/store"
	"reins/store/config"
	"reins/tools/builtin"
	"reins/ui/client"
)

// Files name a script, and what fills it in.
type Files struct {
	Script, Each string
	// Format says how to read Each.
	Format script.RowFormat
	// Set is a list of NAME=VALUE.
	Set []string
}

func parseSet(entries []string) (map[string]script.Text, error) {
	values := map[string]script.Text{}
	for i, entry := range entries {
		name, value, found := strings.Cut(entry, "=")
		if !found || strings.TrimSpace(name) == "" {
			return nil, Usage(fmt.Errorf("--set takes NAME=VALUE, and number %d has no name", i+1)) // it may be a secret
		}
		values[script.Fold(name)] = script.Text(value)
	}
	return values, nil
}

// scriptInput is a script with its values, and the table that its rows came from.
type scriptInput struct {
	agent.Again
	table script.Table
}

// read checks the files whole. A value comes from the row, or else --set, the environment, or its default.
func (f Files) read() (read scriptInput, err error) {
	read.Set, err = parseSet(f.Set)
	if err != nil {
		return read, err
	}
	read.Script, err = script.ReadFile(userpath.Expand(f.Script), builtin.All())
	if err != nil {
		return read, Usage(err)
	}
	for _, name := range read.Declared() {
		if value, found := os.LookupEnv(script.Variable(name)); found {
			if _, set := read.Set[name]; !set {
				read.Set[name] = script.Text(value)
			}
		}
	}
	if f.Each == "" {
		return read, nil
	}
	read.table, err = f.Format.Read(userpath.Expand(f.Each), read.Columns(read.Set))
	if err != nil {
		return read, Usage(err)
	}
	read.Rows, read.RowLines = read.table.Rows, read.table.RowLines
	return read, nil
}

// showInput says what may not be meant in the script, what was read of the table if there is one, and what was left out.
func (t *Terminal) showInput(files Files, read scriptInput) {
	for _, note := range read.Notes(read.Values) {
		t.printStatus("%s: %s", files.Script, note)
	}
	if files.Each == "" {
		return
	}
	t.printStatus("%s: %s", files.Each, count(len(read.Rows), "row"))
	for _, line := range read.table.Preview(read.Script, read.Set) {
		t.printStatus("  %s", line)
	}
}

// secrets returns all values that might be a continued script's secrets.
func (f Files) secrets() (map[string]script.Text, error) {
	values, err := parseSet(f.Set)
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(strings.TrimPrefix(entry, config.ValuePrefix), "=")
		set := slices.ContainsFunc(slices.Collect(maps.Keys(values)), func(given string) bool { return script.Variable(given) == script.Variable(name) })
		if err == nil && !set && strings.HasPrefix(entry, config.ValuePrefix) {
			values[name] = script.Text(value)
		}
	}
	return values, err
}

// ContinueRows carries a script on over the rows that it has not done. The files may be left out.
func (t *Terminal) ContinueRows(ctx context.Context, id string, followUp agent.FollowUp, files Files, detach bool) error {
	if (files.Script == "") != (files.Each == "") {
		return Usage(errors.New("--continue takes both --script and --each again, or neither"))
	}
	if files.Script != "" {
		again, err := t.readFiles(ctx, files)
		if err != nil {
			return err
		}
		t.showInput(files, again)
		followUp.Again = &again.Again
	}
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	task, err := c.TaskDetail(ctx, id)
	if err != nil {
		return err
	}
	if task.RowCount == 0 {
		return Usage(fmt.Errorf("task %s does not run over rows: `reins say %[1]s --step retry` or `--step skip` carries a script on, and a message a model", id))
	}
	if task.Cursor != nil && task.Cursor.HalfDone && followUp.Row == "" && !task.Status.Live() && task.Status != store.Completed {
		followUp.Row, err = t.askAboutRow(ctx, task, task.Cursor.Row)
		if err != nil {
			return err
		}
	}
	return t.Say(ctx, id, followUp, files, detach)
}

func (t *Terminal) askAboutRow(ctx context.Context, task store.TaskDetail, row int) (string, error) {
	t.printStatus("Row %d of %d is half done:", row, task.RowCount)
	steps := slices.DeleteFunc(task.Steps, func(step store.Step) bool { return step.Row != row })
	for _, step := range steps {
		if step.Run == steps[len(steps)-1].Run {
			t.printStatus("%s", screenOf(t.Err).describeStep(step))
		}
	}
	t.printStatus("Look at the application. Either undo what the row did and retry it, or finish it by hand and skip it.")
	if !t.interactive() {
		return "", &Exit{Code: ExitNeedsInput, Err: errors.New("say which, with --row retry or --row skip")}
	}
	discardInput(t.In)
	return control.Abandonable(ctx, func() (string, error) {
		for lines := bufio.NewScanner(t.In); ; {
			fmt.Fprint(t.Err, "[r]etry or [s]kip? ")
			if !lines.Scan() {
				return "", &Exit{Code: ExitNeedsInput}
			}
			switch strings.ToLower(strings.TrimSpace(lines.Text())) {
			case "r", "retry":
				return "retry", nil
			case "s", "skip":
				return "skip", nil
			}
		}
	})
}
