package main

import (
	"github.com/spf13/cobra"

	"reins/ui/cli"
)

func changeCommands(t *cli.Terminal) []*cobra.Command {
	return []*cobra.Command{
		{
			Use: "changes [ID [PATH...]]", Short: "List what a task in a sandbox has changed, with diffs (default: the latest with changes)",
			RunE: func(cmd *cobra.Command, args []string) error {
				if len(args) == 0 {
					return t.Changes(cmd.Context(), "", nil)
				}
				return t.Changes(cmd.Context(), args[0], args[1:])
			},
		},
		{
			Use: "keep ID [PATH...]", Short: "Apply a task's waiting changes, or those at and below the paths", Args: cobra.MinimumNArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return t.Keep(cmd.Context(), args[0], args[1:]) },
		},
		{
			Use: "discard ID", Short: "Drop a task's waiting changes", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return t.Discard(cmd.Context(), args[0]) },
		},
		{
			Use: "undo ID", Short: "Take back what was kept, and what a task's file tools wrote", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return t.Undo(cmd.Context(), args[0]) },
		},
	}
}
