// Command reins lets a model or a script work a real desktop, and a person stop it at any moment.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"reins/control/proc"
	"reins/store/config"
	"reins/ui/terminal"
)

// version is set by the Makefile.
var version = ""

func main() {
	proc.BeRootIfAsked()
	onMainThread(run)
}

func run() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that has gone, as in `reins run | head`, must not end the one who can stop the task.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := execute(ctx)
	stop()
	os.Exit(terminal.Report(os.Stderr, err))
}

func execute(ctx context.Context) error {
	t := &terminal.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	understood := false
	root := &cobra.Command{
		Use:           "reins",
		Short:         "Let a model or a script work your desktop. Ctrl+Alt+Esc stops everything.",
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return t.Open(cmd.Context()) },
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			understood = true
			t.Home, err = config.FindHome()
			return err
		},
	}
	root.PersistentFlags().BoolVar(&t.JSON, "json", false, "print the result as JSON")
	root.AddCommand(taskCommands(t)...)
	root.AddCommand(controlCommands(t)...)
	root.AddCommand(daemonCommands(t)...)
	root.AddCommand(setupCommands(t)...)
	err := root.ExecuteContext(ctx)
	if err != nil && !understood {
		return terminal.Usage(err)
	}
	return err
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

// bare makes a command that takes no argument.
func bare(use, short string, run func(ctx context.Context) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context()) }}
}
