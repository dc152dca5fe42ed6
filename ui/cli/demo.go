package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"reins/agent"
	"reins/ui/client"
	"reins/ui/demo"
)

// Demo runs a first task, which needs no key. With no desktop named, it takes
// the person's if that can be used. A second task shows the sandbox, where there can be one.
func (t *Terminal) Demo(ctx context.Context, desktop string) (err error) {
	defer func() { err = t.attributeToStop(ctx, err) }()
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	if desktop == "" && status.DesktopProblem != "" {
		desktop = agent.PrivateDesktop
	}
	note, err := demo.New(desktop)
	if err != nil {
		return err
	}
	if desktop == agent.PrivateDesktop {
		t.printStatus("The demo opens a text editor on a private desktop, types a note and saves it.")
	} else {
		t.printStatus("The demo opens a text editor, types a note and saves it. Leave the mouse and keyboard alone, or try to stop it.")
	}
	id, err := c.Start(ctx, note.Request)
	if err != nil {
		return err
	}
	if err := t.followToEnd(ctx, c, id, 1); err != nil {
		return err
	}
	link, err := c.Link(ctx, id)
	if err != nil {
		return err
	}
	report := t.printResult
	if t.JSON {
		report = t.printStatus
	}
	report("The note is saved in %s\nDashboard: %s", note.Path, link)
	// Only the first part is the command's result.
	second := *t
	if t.JSON {
		second.Out, second.JSON = t.Err, false
	}
	return second.demoSandbox(ctx, c)
}

// demoSandbox takes a folder through a review, a keep and an undo, and leaves nothing behind.
func (t *Terminal) demoSandbox(ctx context.Context, c *client.Client) error {
	invoices, err := demo.NewInvoices()
	if err != nil {
		return err
	}
	defer os.RemoveAll(invoices.Folder)
	id, err := c.Start(ctx, invoices.Request)
	if refusal, refused := errors.AsType[*client.Refusal](err); refused && !refusal.Stopped {
		t.printStatus("\nThe demo's second part is left out, as it needs a sandbox: %s", refusal.Message)
		return nil
	}
	if err != nil {
		return err
	}
	t.printResult("\nThe second part tidies a folder from inside a sandbox, where its commands need no approval.")
	if err := t.followToEnd(ctx, c, id, 1); err != nil {
		return err
	}
	for _, part := range []struct {
		command, folder string
		run             func() error
	}{
		{"changes", "The real folder is still as it was", func() error { return t.Changes(ctx, id, nil) }},
		{"keep", "Now the folder holds", func() error { return t.Keep(ctx, id, nil) }},
		{"undo", "And now it holds again", func() error { return t.Undo(ctx, id) }},
	} {
		t.printResult("\n$ reins %s %s", part.command, id)
		if err := part.run(); err != nil {
			return err
		}
		if err := t.printFolder(part.folder, invoices.Folder); err != nil {
			return err
		}
	}
	return c.Delete(ctx, id)
}

func (t *Terminal) printFolder(heading, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	t.printResult("%s: %s", heading, strings.Join(names, ", "))
	return nil
}
