package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"reins/ui/daemon"
	"reins/ui/terminal"
)

func daemonCommands(t *terminal.Terminal) []*cobra.Command {
	watchdog := bare("watchdog", "", func(context.Context) error { return daemon.Watchdog(t.In) })
	watchdog.Hidden = true

	options := daemon.Options{Version: currentVersion(), WatchdogArgs: []string{watchdog.Name()}, Out: t.Err}
	serve := bare("serve", "Run the daemon in the foreground", func(ctx context.Context) error {
		options.Home = cmp.Or(options.Home, t.Home)
		return daemon.Serve(ctx, options)
	})
	serve.Flags().StringVar(&options.Addr, "addr", "127.0.0.1:0", "where to listen; port 0 picks one")
	serve.Flags().StringVar((*string)(&options.Home), "home", "", "in place of REINS_HOME, where no variable can be set")
	serve.Flags().BoolVar(&options.NoTray, "no-tray", false, "show no tray icon and no notifications")

	return []*cobra.Command{
		serve, watchdog,
		bare("quit", "Stop every task, and end the daemon", t.Quit),
		bare("version", "Print the version", func(context.Context) error {
			_, err := fmt.Fprintln(t.Out, "reins", currentVersion())
			return err
		}),
	}
}
