package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"reins/agent"
	"reins/hitl"
	"reins/store"
	"reins/ui/cli"
)

const (
	allowHelp   = "scopes to allow without asking, such as input,launch,shell,net,read:PATH,files:PATH"
	desktopHelp = "main (yours) or private (its own, out of sight)"
	sandboxHelp = "work in a sandbox that has only the folders of --allow, and hold the changes for review (Linux)"
	profileHelp = "keep the private desktop's application settings and logins under this name"
)

func taskCommands(t *cli.Terminal) []*cobra.Command {
	return []*cobra.Command{
		runCommand(t), sayCommand(t), demoCommand(t), mcpCommand(t), listCommand(t), exportCommand(t), checkCommand(t), outputCommand(t),
		command("show [ID]", "Show a task step by step (default: the latest)", t.Show),
		{
			Use: "rm ID...", Short: "Delete tasks with their screenshots", Args: cobra.MinimumNArgs(1),
			RunE: func(cmd *cobra.Command, ids []string) error { return t.Remove(cmd.Context(), ids) },
		},
	}
}

func runCommand(t *cli.Terminal) *cobra.Command {
	var request agent.Request
	var files cli.Files
	var continued, row string
	var detach bool
	cmd := command(`run ["GOAL" | --script FILE]`, "Run a task, and follow it", func(ctx context.Context, goal string) error {
		request.Goal = goal
		if continued != "" {
			if request.Profile != "" { // the task names its own, which this allows again
				request.Allow = append(request.Allow, string(hitl.Profile.Narrowed(request.Profile)))
			}
			return t.ContinueRows(ctx, continued, agent.FollowUp{Text: goal, Row: row, Output: request.Output, Allow: request.Allow, Rehearse: request.Rehearse}, files, detach)
		}
		return t.Run(ctx, request, files, detach)
	})
	flags := cmd.Flags()
	flags.StringVar(&files.Script, "script", "", "a YAML or JSON script to run in place of a goal")
	flags.StringArrayVar(&files.Set, "set", nil, "NAME=VALUE for one of the script's parameters or secrets")
	rowFlags(cmd, &files)
	flags.StringVar(&request.Output, "output", "", "a new .csv or .xlsx file for the rows of the script's output steps")
	flags.StringVar(&continued, "continue", "", "the ID of a task to carry on over its remaining rows")
	flags.StringVar(&row, "row", "", "with --continue: retry or skip the half-done row, without being asked")
	flags.BoolVar(&request.Rehearse, "step", false, "ask before each action")
	flags.StringSliceVar(&request.Allow, "allow", nil, allowHelp)
	flags.StringSliceVar(&request.Tools, "tools", nil, "the only tools that the task is offered")
	flags.StringVar(&request.Model, "model", "", "PROVIDER/NAME (default: the one in config.yaml); for a script, one to take over where an anchor is gone")
	flags.StringVar(&request.Desktop, "desktop", "", desktopHelp)
	flags.BoolVar(&request.Sandbox, "sandbox", false, sandboxHelp)
	flags.StringVar(&request.Profile, "profile", "", profileHelp)
	flags.BoolVar(&request.Keep, "keep", false, "with --sandbox: apply the task's changes without a review, if it completes")
	flags.StringVar(&request.On, "on", "", "queue it in the fleet, for a worker, a label, or any")
	flags.StringVar(&request.Knowledge, "knowledge", "", "a folder of documents for the retrieve tool")
	flags.BoolVar(&detach, "detach", false, "print the task's ID and return")
	return cmd
}

func sayCommand(t *cli.Terminal) *cobra.Command {
	var followUp agent.FollowUp
	var files cli.Files
	cmd := &cobra.Command{
		Use: `say ID ["TEXT" | --step retry|skip]`, Short: "Correct a task, answer it, or carry it on", Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			followUp.Text = append(args, "")[1]
			return t.Say(cmd.Context(), args[0], followUp, files, false)
		},
	}
	cmd.Flags().StringVar(&followUp.Step, "step", "", "for a script: retry or skip the step at which it ended")
	cmd.Flags().StringArrayVar(&files.Set, "set", nil, "NAME=VALUE for one of the script's secrets")
	cmd.Flags().StringSliceVar(&followUp.Allow, "allow", nil, allowHelp)
	return cmd
}

func exportCommand(t *cli.Terminal) *cobra.Command {
	var how cli.Export
	cmd := command("export [ID]", "Write a task as a script that repeats it, or as a page (default: the latest)", func(ctx context.Context, id string) error {
		return t.Export(ctx, id, how)
	})
	cmd.Flags().BoolVar(&how.HTML, "html", false, "write one self-contained page")
	cmd.Flags().BoolVar(&how.Diff, "diff", false, "write a model's repair of the task's script, as a diff")
	cmd.Flags().BoolVar(&how.Repaired, "repaired", false, "write the task's script with that repair")
	cmd.Flags().StringArrayVar(&how.Params, "param", nil, "NAME=VALUE: turn a value that was typed into a parameter")
	cmd.Flags().StringVarP(&how.Output, "output", "o", "", "a new file to write, in place of standard output")
	return cmd
}

func mcpCommand(t *cli.Terminal) *cobra.Command {
	var caller agent.Caller
	cmd := commandNoArgs("mcp", "Serve MCP on standard input and output", func(ctx context.Context) error { return t.MCP(ctx, currentVersion(), caller) })
	cmd.Flags().StringSliceVar(&caller.Allow, "allow", nil, allowHelp)
	cmd.Flags().StringVar(&caller.Desktop, "desktop", "", desktopHelp)
	cmd.Flags().BoolVar(&caller.Sandbox, "sandbox", false, sandboxHelp)
	cmd.Flags().StringVar(&caller.Profile, "profile", "", profileHelp)
	return cmd
}

func demoCommand(t *cli.Terminal) *cobra.Command {
	var desktop string
	cmd := commandNoArgs("demo", "Run a first task that needs no API key", func(ctx context.Context) error { return t.Demo(ctx, desktop) })
	cmd.Flags().StringVar(&desktop, "desktop", "", desktopHelp)
	return cmd
}

func listCommand(t *cli.Terminal) *cobra.Command {
	var page store.Page
	cmd := &cobra.Command{Use: "ls [WORD...]", Short: "List tasks, newest first: all, or those whose text has each word", RunE: func(cmd *cobra.Command, words []string) error {
		page.Search = strings.Join(words, " ")
		return t.List(cmd.Context(), page)
	}}
	cmd.Flags().IntVar(&page.Limit, "limit", 20, "how many to list")
	cmd.Flags().StringVar(&page.Before, "before", "", "list the tasks that are older than this one")
	return cmd
}
