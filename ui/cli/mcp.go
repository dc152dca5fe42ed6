package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/term"

	"reins/agent"
	"reins/store/config"
	"reins/tools/desktops/login"
	"reins/ui/client"
	"reins/ui/mcp"
)

// MCP serves one client on standard input and output.
func (t *Terminal) MCP(ctx context.Context, version string, caller agent.Caller) error {
	login.Inherit()
	home, err := config.FindHome() // again, as REINS_HOME may just have been restored
	if err != nil {
		return err
	}
	caller.Dir, _ = os.Getwd() // without one, the daemon takes the user's home
	if err := caller.Check(); err != nil {
		return Usage(err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	bridge := client.NewBridge(ctx, home, caller)
	// Keep serving after a failure: each call tries again, and tells the model why not.
	if _, _, err := bridge.Connect(client.OriginOf(ctx).Began); err != nil {
		t.printStatus("reins: %v", err)
	}
	if err := mcp.ServeStdio(ctx, version, bridge.Call); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// ResumeMCP lets MCP go on after a stop.
func (t *Terminal) ResumeMCP(ctx context.Context) error {
	// The model that was stopped may well have a shell, but seldom a terminal.
	if !term.IsTerminal(int(t.In.Fd())) {
		return errors.New("only a person can let MCP go on: ask your user to run this at a terminal, or to use the dashboard or the tray")
	}
	c, err := client.Ensure(ctx, t.Home)
	if err == nil {
		err = c.ResumeMCP(ctx)
	}
	if err == nil {
		t.printResult("MCP clients can go on.")
	}
	return err
}
