package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"reins/agent/output"
	"reins/control/userpath"
	"reins/ui/client"
)

// SaveOutput writes a task's output to a new file.
func (t *Terminal) SaveOutput(ctx context.Context, id, path string) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	return download{path: fullPath(path)}.save(ctx, c, id)
}

func fullPath(path string) string {
	if path == "" {
		return ""
	}
	dir, _ := os.Getwd() // without one, the user's home serves
	return userpath.Real(dir, path)
}

// download is an output file that this command writes itself, as the task is not its daemon's to run. Its zero value writes none.
type download struct {
	path string
	// earlier is the task's output before this run, which the file may hold.
	earlier output.Table
}

// check finds what would keep the file from being written, before the task does anything.
func (d download) check(detach bool) error {
	if d.path == "" {
		return nil
	}
	if detach {
		return Usage(errors.New("a fleet task's --output is written when it ends, which --detach does not wait for: use `reins output ID FILE` then"))
	}
	_, err := output.NewFile(d.path, output.Table{}, d.earlier)
	return err
}

func (d download) save(ctx context.Context, c *client.Client, id string) error {
	if d.path == "" {
		return nil
	}
	table, err := c.Output(context.WithoutCancel(ctx), id)
	if err != nil {
		return err
	}
	file, err := output.NewFile(d.path, table, d.earlier)
	if err != nil {
		return err
	}
	return file.Open()
}

// saveAfter saves the output however the run ended, and returns the run's error before its own.
func (t *Terminal) saveAfter(ctx context.Context, d download, c *client.Client, id string, ended error) error {
	err := d.save(ctx, c, id)
	if err != nil {
		t.printStatus("The output was not saved, and `reins output %s FILE` tries again: %v", id, err)
		return cmp.Or[error](ended, &Exit{Code: ExitFailed})
	}
	return ended
}
