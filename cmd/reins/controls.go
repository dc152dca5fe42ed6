package main

import (
	"context"

	"github.com/spf13/cobra"

	"reins/hitl"
	"reins/ui/cli"
)

func controlCommands(t *cli.Terminal) []*cobra.Command {
	var forTask bool
	approve := command("approve [ID]", "Allow what a task is asking for, once", func(ctx context.Context, id string) error {
		if forTask {
			return t.Answer(ctx, id, hitl.Task)
		}
		return t.Answer(ctx, id, hitl.Once)
	})
	approve.Flags().BoolVar(&forTask, "task", false, "allow it for the rest of the task's run")
	var forMCP bool
	resume := command("resume [ID]", "Resume a task (default: all, and the taking of fleet tasks)", func(ctx context.Context, id string) error {
		if forMCP {
			return t.ResumeMCP(ctx)
		}
		return t.Control(ctx, id, "resume")
	})
	resume.Flags().BoolVar(&forMCP, "mcp", false, "let MCP clients go on after a stop")
	var everywhere bool
	stop := command("stop [ID]", "Stop a task (default: all)", func(ctx context.Context, id string) error {
		if everywhere && id == "" {
			return t.StopFleet(ctx)
		}
		return t.Stop(ctx, id)
	})
	stop.Flags().BoolVar(&everywhere, "fleet", false, "also stop all in the fleet that you may control")
	return []*cobra.Command{
		stop,
		command("pause [ID]", "Pause a task (default: all)", func(ctx context.Context, id string) error { return t.Control(ctx, id, "pause") }),
		resume,
		approve,
		command("deny [ID]", "Refuse what a task is asking for, which stops it", func(ctx context.Context, id string) error { return t.Answer(ctx, id, hitl.Deny) }),
	}
}
