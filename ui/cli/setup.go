package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/term"

	"reins/agent/planner/model/providers"
	"reins/control"
	"reins/store/config"
	"reins/tools/web"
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

// Login keeps a provider's key, typed unseen or piped in.
func (t *Terminal) Login(ctx context.Context, id string) error {
	provider, err := providers.Find(cmp.Or(id, "anthropic"))
	if engine := strings.ToLower(id); slices.Contains(web.Engines, engine) {
		provider.ID, provider.Name, err = engine, engine, nil
	}
	if err != nil {
		return Usage(err)
	}
	key, err := t.readSecret(ctx, provider.Name+" API key (it will not show): ")
	if err != nil {
		return err
	}
	keys := config.NewKeys(t.Home, config.NewSecrets())
	kept, err := keys.Set(provider.ID, key)
	switch {
	case errors.Is(err, config.ErrNotAKey):
		return Usage(err)
	case err != nil:
		return err
	case kept == config.InKeyring:
		t.printResult("The key is in your keyring.")
	default:
		t.printResult("There is no keyring to use, so the key is in %s, in a file that only you can read.", t.Home)
	}
	if keys.Source(provider.ID) == config.InEnvironment {
		t.printStatus("%s is set, and comes first for a daemon that starts with it.", config.KeyVariable(provider.ID))
	}
	return nil
}

func (t *Terminal) readSecret(ctx context.Context, question string) (string, error) {
	fd := int(t.In.Fd())
	before, notTerminal := term.GetState(fd)
	secret, err := control.Abandonable(ctx, func() (string, error) {
		if notTerminal != nil {
			return bufio.NewReader(t.In).ReadString('\n')
		}
		fmt.Fprint(t.Err, question)
		typed, err := term.ReadPassword(fd)
		return string(typed), err
	})
	if notTerminal == nil {
		_ = term.Restore(fd, before) // after Ctrl+C the echo would stay off
		fmt.Fprintln(t.Err)
	}
	switch {
	case ctx.Err() != nil:
		return "", &Exit{Code: ExitStopped}
	case errors.Is(err, io.EOF):
		return secret, nil
	}
	return secret, err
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
func (t *Terminal) Doctor(ctx context.Context, fix bool) (err error) {
	findings := doctor.Examine(ctx, t.Home, fix)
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
