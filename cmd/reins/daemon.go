package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"reins/store/config"
	"reins/ui/cli"
	"reins/ui/client"
	"reins/ui/daemon"
)

func daemonCommands(t *cli.Terminal) []*cobra.Command {
	watchdog := commandNoArgs("watchdog", "", func(context.Context) error { return daemon.Watchdog(t.In) })
	watchdog.Hidden = true

	options := daemon.Options{Version: currentVersion(), WatchdogArgs: []string{watchdog.Name()}, Out: t.Err}
	serve := commandNoArgs("serve", "Run the daemon in the foreground", func(ctx context.Context) (err error) {
		options.Home, err = config.HomeAt(string(cmp.Or(options.Home, t.Home)))
		if err != nil {
			return err
		}
		err = daemon.Serve(ctx, options)
		if errors.Is(err, daemon.ErrRunning) {
			offerSession(ctx, options.Home)
		}
		return err
	})
	serve.Flags().StringVar(&options.Addr, "addr", "127.0.0.1:0", "where to listen; port 0 picks one")
	serve.Flags().StringVar((*string)(&options.Home), "home", "", "in place of REINS_HOME, where no variable can be set")
	serve.Flags().BoolVar(&options.NoTray, "no-tray", false, "show no tray icon and no notifications")
	flags, fleet := serve.Flags(), &options.Fleet
	flags.StringVar(&fleet.URL, "fleet", "", "a NATS server, as nats://HOST or tls://HOST: be a worker in its fleet")
	flags.StringVar(&fleet.Name, "name", "", "this member's name, which is its NATS user's (default: the host's)")
	flags.StringSliceVar(&fleet.Labels, "labels", nil, "also take the tasks that are queued for these")
	flags.StringSliceVar(&fleet.Allow, "fleet-allow", nil, "the only scopes that a remote task may have (default: none, not even screen)")
	flags.BoolVar(&fleet.Sandbox, "fleet-sandbox", false, "take only remote tasks that are in a sandbox")
	flags.StringSliceVar(&fleet.Operators, "fleet-operators", nil, "the members who may control anybody's task here")
	flags.StringVar(&fleet.Creds, "fleet-creds", "", "a NATS credentials file")
	flags.StringVar(&fleet.CA, "fleet-ca", "", "the certificate that signed the server's")
	flags.StringVar(&fleet.Cert, "fleet-cert", "", "a client certificate")
	flags.StringVar(&fleet.Key, "fleet-key", "", "its key")

	return []*cobra.Command{
		commandNoArgs("fleet", "List the fleet's workers and tasks", t.Fleet),
		serve, watchdog,
		commandNoArgs("quit", "Stop every task, and end the daemon", t.Quit),
		commandNoArgs("version", "Print the version", func(context.Context) error {
			_, err := fmt.Fprintln(t.Out, "reins", currentVersion())
			return err
		}),
	}
}

// offerSession is for the start at login, which may find a daemon that cron or the last login has left.
func offerSession(ctx context.Context, home config.Home) {
	if c, err := client.Find(ctx, home); err == nil {
		_ = c.OfferSession(ctx) // the command already fails, and says how to end that daemon
	}
}
