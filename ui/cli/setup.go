package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"reins/store/config"
	"reins/ui/client"
	"reins/ui/doctor"
	"reins/ui/session"
)

// Open starts the daemon if need be, and shows the dashboard.
func (t *Terminal) Open(ctx context.Context) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	if runtime.GOOS != "linux" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
		link, err := c.Link(ctx, "")
		if err != nil {
			return err
		}
		if err := session.OpenURL(link, config.NewSecrets().ChildEnv()); err != nil {
			t.printStatus("No browser could be opened (%v). Open the link yourself.", err)
		}
	}
	// A link of its own, as each works once.
	link, err := c.Link(ctx, "")
	if err == nil {
		t.printResult("Dashboard: %s", link)
	}
	return err
}

// Autostart turns the start at login on or off, or tells how it stands.
func (t *Terminal) Autostart(_ context.Context, choice string) error {
	if !slices.Contains([]string{"", "on", "off", "status"}, choice) {
		return Usage(fmt.Errorf("say on, off or status, not %q", choice))
	}
	if choice != "status" {
		if err := session.SetAutostart(t.Home, choice != "off"); err != nil {
			return err
		}
	}
	if entry := session.Autostart(); entry != "" {
		t.printResult("reins starts when you log in, by %s. `reins autostart off` undoes that.", entry)
	} else {
		t.printResult("reins does not start when you log in.")
	}
	return nil
}

// Doctor prints what works. It fails only if no task could run.
func (t *Terminal) Doctor(ctx context.Context, fix bool) error {
	return t.printFindings(doctor.Examine(ctx, t.Home, fix))
}

// TryModel prints how far a model gets with one tiny task. It fails unless the model does it.
func (t *Terminal) TryModel(ctx context.Context, model string) error {
	if model == "" {
		return Usage(errors.New("name the model as PROVIDER/NAME"))
	}
	t.printStatus("%s is asked to click a square on a private desktop. That spends a few turns' tokens.", model)
	findings := doctor.TryModel(ctx, t.Home, model)
	if ctx.Err() != nil {
		return &Exit{Code: ExitStopped}
	}
	return t.printFindings(findings)
}

func (t *Terminal) printFindings(findings []doctor.Finding) (err error) {
	if t.JSON {
		err = printJSON(t, findings)
	}
	for _, finding := range findings {
		if !t.JSON {
			t.printResult("%-4s  %s: %s", finding.Level, finding.Subject, finding.Text)
		}
		if finding.Level == doctor.Broken {
			err = &Exit{Code: ExitFailed}
		}
	}
	return err
}
