package main

import (
	"github.com/spf13/cobra"

	"reins/ui/cli"
)

func checkCommand(t *cli.Terminal) *cobra.Command {
	var files cli.Files
	cmd := &cobra.Command{
		Use: "check FILE", Short: "Check a script without running it, and list its steps", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files.Script = args[0]
			return t.Check(cmd.Context(), files)
		},
	}
	cmd.Flags().StringArrayVar(&files.Set, "set", nil, "NAME=VALUE for one of the script's parameters or secrets")
	rowFlags(cmd, &files)
	return cmd
}

func outputCommand(t *cli.Terminal) *cobra.Command {
	return &cobra.Command{
		Use: "output ID FILE", Short: "Save what a script's output steps gave, as a new .csv or .xlsx file", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return t.SaveOutput(cmd.Context(), args[0], args[1]) },
	}
}

// rowFlags adds those that name a script's table, and say how to read it.
func rowFlags(cmd *cobra.Command, files *cli.Files) {
	cmd.Flags().StringVar(&files.Each, "each", "", "an .xlsx, CSV or JSON file: run the script once for each of its rows")
	cmd.Flags().StringVar(&files.Format.Encoding, "encoding", "", "that of the --each file, if it is text and not UTF-8, such as windows-1252")
	cmd.Flags().StringVar(&files.Format.Sheet, "sheet", "", "the sheet of the --each workbook that has the rows")
}
