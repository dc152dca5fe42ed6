package main

import (
	"github.com/spf13/cobra"

	"reins/ui/cli"
	"reins/ui/doctor/target"
)

func setupCommands(t *cli.Terminal) []*cobra.Command {
	var fix bool
	var model string
	doctor := &cobra.Command{Use: "doctor", Short: "Say what works here, and how to cure the rest", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("model") {
			return t.TryModel(cmd.Context(), model)
		}
		return t.Doctor(cmd.Context(), fix)
	}}
	doctor.Flags().StringVar(&model, "model", "", "have this model, as PROVIDER/NAME, do one tiny task on a private desktop, and say where it went wrong")
	doctor.Flags().BoolVar(&fix, "fix", false, "free Ctrl+Alt+Esc if the desktop has bound it, and install what GNOME or KDE needs")
	doctor.MarkFlagsMutuallyExclusive("fix", "model")
	window := command(target.Command+" FILE", "Show the window on which doctor tries a model", target.Show)
	window.Hidden = true
	return []*cobra.Command{
		doctor, window,
		command("login [PROVIDER]", "Check an API key, and keep it in the keyring (default: anthropic)", t.Login),
		command("logout [PROVIDER]", "Remove the API key that login kept (default: anthropic)", t.Logout),
		command("autostart [on|off|status]", "Start reins at login (default: on)", t.Autostart),
	}
}
