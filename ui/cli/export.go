package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"

	"reins/control/userpath"
	"reins/ui/client"
)

// Export says how to write a task out.
type Export struct {
	HTML   bool
	Params []string
	// Output is a file that does not exist yet, or "" for standard output.
	Output string
}

// Export writes a task as a script or a page; with no ID, the latest.
func (t *Terminal) Export(ctx context.Context, id string, how Export) error {
	query := url.Values{"param": how.Params}
	if how.HTML && len(how.Params) > 0 {
		return Usage(errors.New("--param is for a script, and --html makes a page"))
	} else if how.HTML {
		query.Set("format", "html")
	}
	c, err := client.Ensure(ctx, t.Home)
	if err == nil {
		id, err = idOrLatest(ctx, c, id)
	}
	if err != nil {
		return err
	}
	body, err := c.Export(ctx, id, query)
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
