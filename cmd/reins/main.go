// Command reins lets a model or a script work a real desktop, and a person stop it at any moment.
package main

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reins/agent"
	"reins/control/proc"
	"reins/store/config"
	"reins/ui/cli"
	"reins/ui/client"
)

// version is set by the Makefile.
var version = ""

// commandStart returns when this program began. The kernel's figure is that of the fork, which
// for a shell that ends in exec may be hours ago, and main runs only after every package's init,
// which is slow on a busy machine. The monotonic reading of a Time counts from before those.
func commandStart() time.Time {
	now := time.Now()
	_, seconds, _ := strings.Cut(now.String(), " m=")
	running, _ := time.ParseDuration(seconds + "s") // without a reading, now will do
	return now.Add(-running)
}

func main() { onMainThread(run) }

func run() {
	ctx := client.WithOrigin(untilSignal(), agent.Origin{Began: commandStart(), Shell: proc.OwnSession()})
	ran, err := execute(ctx)
	interruption, wasInterrupted := errors.AsType[interrupted](context.Cause(ctx))
	if wasInterrupted && (errors.Is(err, interruption) || errors.Is(err, context.Canceled)) {
		err = &cli.Exit{Code: cli.ExitStopped}
	}
	code := cli.Report(os.Stderr, err)
	// For the daemon a signal is the usual way to end, and no failure. It also finishes a recording.
	if wasInterrupted && ran.Name() != "serve" && (ran.Name() != "record" || err != nil) {
		interruption.die()
	}
	os.Exit(code)
}

func execute(ctx context.Context) (ran *cobra.Command, err error) {
	t := &cli.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	argsParsed := false
	root := &cobra.Command{
		Use:           "reins",
		Short:         "Let a model or a script work your desktop. Ctrl+Alt+Esc stops everything.",
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return t.Open(cmd.Context()) },
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			argsParsed = true
			t.Home, err = config.FindHome()
			return err
		},
	}
	root.PersistentFlags().BoolVar(&t.JSON, "json", false, "print the result as JSON")
	root.AddCommand(taskCommands(t)...)
	root.AddCommand(changeCommands(t)...)
	root.AddCommand(recordCommand(t))
	root.AddCommand(controlCommands(t)...)
	root.AddCommand(daemonCommands(t)...)
	root.AddCommand(setupCommands(t)...)
	ran, err = root.ExecuteContextC(ctx)
	if err != nil && !argsParsed {
		err = cli.Usage(err)
	}
	return ran, err
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	} else if version == "" {
		return "dev"
	}
	return version
}

// command makes a command that takes one optional argument; it is "" if left out.
func command(use, short string, run func(ctx context.Context, arg string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.MaximumNArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		return run(cmd.Context(), append(args, "")[0])
	}}
}

// commandNoArgs makes a command that takes no argument.
func commandNoArgs(use, short string, run func(ctx context.Context) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context()) }}
}
