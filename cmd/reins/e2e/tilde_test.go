package e2e

import (
	"os"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestATildeMeansTheHomeInEveryPath(t *testing.T) {
	t.Parallel()
	d, home := unservedDesk(t, `mcpServers: {local: {command: ~/mark, args: [~/from-server], cwd: ~/folder}}`), t.TempDir()
	d.Env = append(d.Env, "HOME="+home)
	rig.Must(t, os.Mkdir(home+"/folder", 0o700))
	rig.Must(t, os.WriteFile(home+"/mark", []byte("#!/bin/sh\npwd > \"$1\"\n"), 0o700))
	put(t, home+"/rows.csv", "name\nfirst\n")
	put(t, home+"/script.yaml", rig.ScriptText(
		`launch: {command: ~/mark, args: [~/from-launch], cwd: ~/folder}`,
		`shell: {command: pwd > ../from-shell, cwd: ~/folder}`,
		`write_file: {path: "~/folder/{{name}}", content: x}`))
	put(t, home+"/server.yaml", rig.ScriptText("mcp: {server: local, tool: none}"))
	d.Serve()

	d.CLI("run", "--script=~/script.yaml", "--each=~/rows.csv", "--allow=launch,shell,files:~/folder").Succeed()
	d.CLI("export", "--html", "--output=~/page.html").Succeed()
	d.CLI("run", "--script=~/server.yaml", "--allow=mcp:local").Code() // it is no real server, but it is started
	for _, name := range []string{"from-launch", "from-shell", "from-server"} {
		rig.Eventually(t, name, func() bool { return rig.ReadFile(home+"/"+name) == home+"/folder\n" })
	}
	rig.Equal(t, "the written file", rig.ReadFile(home+"/folder/first"), "x")
	rig.Contains(t, rig.ReadFile(home+"/page.html"), "<!doctype html>")

	// An MCP client's settings, for one, reach reins through no shell.
	rig.Must(t, os.Symlink(string(d.Home), home+"/state"))
	listing := rig.Command(t, append(d.Env, "REINS_HOME=~/state"), rig.Binary, "ls")
	listing.Dir = t.TempDir()
	rig.Equal(t, "completed tasks", strings.Count(listing.Begin().Succeed(), "completed"), 1)
}
