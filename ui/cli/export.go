package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"reins/control/userpath"
	"reins/store"
	"reins/tools"
	"reins/ui/client"
)

// Export says how to write a task out.
type Export struct {
	HTML bool
	// Diff asks for a model's repair of the task's script, and Repaired for the script with that repair.
	Diff, Repaired bool
	Params         []string
	// Output is a file that does not exist yet, or "" for standard output.
	Output string
}

// Export writes a task as a script or a page; with no ID, the latest.
func (t *Terminal) Export(ctx context.Context, id string, how Export) error {
	forms := slices.DeleteFunc([]bool{how.HTML, how.Diff, how.Repaired, len(how.Params) > 0}, func(given bool) bool { return !given })
	if len(forms) > 1 {
		return Usage(errors.New("give only one of --param, --html, --diff and --repaired"))
	}
	c, err := client.Ensure(ctx, t.Home)
	if err == nil {
		id, err = idOrLatest(ctx, c, id)
	}
	if err != nil {
		return err
	}
	body, err := how.fetch(ctx, c, id)
	if err != nil {
		return err
	}
	defer body.Close()
	if how.Output == "" {
		_, err = io.Copy(t.Out, body)
		return err
	}
	how.Output = userpath.Expand(how.Output)
	// A script that is there may have been edited by hand.
	file, err := os.OpenFile(how.Output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w: choose another name", err)
	}
	_, err = io.Copy(file, body)
	err = errors.Join(err, file.Close())
	if err != nil {
		return errors.Join(err, os.Remove(how.Output))
	}
	return nil
}

func (how Export) fetch(ctx context.Context, c *client.Client, id string) (io.ReadCloser, error) {
	if how.HTML {
		return c.Export(ctx, id, url.Values{"format": {"html"}})
	}
	if !how.Diff && !how.Repaired {
		return c.Export(ctx, id, url.Values{"param": how.Params})
	}
	repair, err := c.Repair(ctx, id)
	if how.Diff {
		return io.NopCloser(strings.NewReader(repair.Diff)), err
	}
	return io.NopCloser(strings.NewReader(repair.Script)), err
}

// showRepair offers what a model did in the place of a script's steps, if one has.
func (t *Terminal) showRepair(ctx context.Context, c *client.Client, task store.TaskDetail) {
	if !slices.ContainsFunc(task.Steps, func(step store.Step) bool { return step.Depth > 0 }) {
		return
	}
	repair, err := c.Repair(ctx, task.ID)
	if err != nil {
		return // there is none to offer
	}
	t.printResult("")
	t.printResult("A model repaired the script. To keep that, run: reins export %s --repaired -o FILE", task.ID)
	for line := range strings.Lines(repair.Diff) {
		t.printResult("%s", tools.Shorten(strings.TrimSuffix(line, "\n"), 400)) // a picture takes a line of thousands
	}
}
