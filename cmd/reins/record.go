package main

import (
	"context"

	"github.com/spf13/cobra"

	"reins/ui/cli"
)

func recordCommand(t *cli.Terminal) *cobra.Command {
	var how cli.Record
	cmd := commandNoArgs("record -o FILE", "Record your own work as a script that repeats it", func(ctx context.Context) error { return t.Record(ctx, how) })
	cmd.Long = `Record your own work as a script that repeats it.

Do the chore, then press Enter or Ctrl+C here. reins shows the steps and all that you typed, and asks before it saves.
With no terminal, a line on standard input finishes and the next one answers (y or n); SIGINT or SIGTERM finishes and saves.
The stop chord ends the recording and keeps nothing.`
	cmd.Flags().StringVarP(&how.Output, "output", "o", "", "a new file to write")
	cmd.Flags().StringArrayVar(&how.Params, "param", nil, "NAME=VALUE: turn a value that you will type into a parameter")
	cmd.Flags().StringVar(&how.Task, "task", "", "record the private desktop of this paused task, which you work in the dashboard")
	cmd.Flags().BoolVarP(&how.Yes, "yes", "y", false, "save without asking")
	return cmd
}
