package main

import (
	"context"

	"github.com/spf13/cobra"

	"reins/ui/cli"
)

func setupCommands(t *cli.Terminal) []*cobra.Command {
	var fix bool
	doctor := commandNoArgs("doctor", "Say what works here, and how to cure the rest", func(ctx context.Context) error { return t.Doctor(ctx, fix) })
	doctor.Flags().BoolVar(&fix, "fix", false, "free Ctrl+Alt+Esc if the desktop has bound it, and install what GNOME or KDE needs")
	return []*cobra.Command{
		doctor,
		command("login [PROVIDER]", "Check an API key, and keep it in the keyring (default: anthropic)", t.Login),
		command("logout [PROVIDER]", "Remove the API key that login kept (default: anthropic)", t.Logout),
		command("autostart [on|off|status]", "Start reins at login (default: on)", t.Autostart),
	}
}
