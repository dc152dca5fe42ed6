package cli

import (
	"context"

	"reins/agent"
	"reins/ui/client"
	"reins/ui/demo"
)

// Demo runs a first task, which needs no key. With no desktop named, it takes
// the person's if that can be used.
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
	return nil
}
