// Package toolbox says which of the built-in tools each kind of planner is offered,
// and adds those that only a run's setup can know: skills, and the tools of MCP servers.
package toolbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reins/agent"
	"reins/control"
	"reins/store/config"
	"reins/tools"
	"reins/tools/browser"
	"reins/tools/builtin"
	"reins/tools/mcp"
	"reins/tools/skills"
	"reins/tools/web"
)

// Box is an agent.Toolbox.
type Box struct {
	Tools   tools.Registry
	Keys    *config.Keys
	Secrets *config.Secrets
}

// All returns every tool.
func (b Box) All() tools.Registry { return b.Tools }

// ForClients returns those of an MCP client.
func (b Box) ForClients() tools.Registry { return builtin.ForClients(b.Tools) }

// ForModel leaves out the tools that could only fail, and the scripts' way to call a server.
func (b Box) ForModel(offered tools.Registry, knowledge string) tools.Registry {
	offered = offered.Without("mcp")
	if knowledge == "" {
		offered = offered.Without("retrieve")
	}
	if !slices.ContainsFunc(web.Engines, func(engine string) bool { return b.Keys.Source(engine) != config.NoKey }) {
		offered = offered.Without("web_search")
	}
	if _, err := browser.Find(); err != nil {
		offered = offered.Without("browser")
	}
	return offered
}

// WithSkills has the tool that loads a skill list them, and leaves it out if there are none.
func (Box) WithSkills(ctx context.Context, offered tools.Registry, resources *tools.RunResources) (tools.Registry, error) {
	tool := skills.Tool()
	if !offered.Has(tool.Name) {
		return offered, nil
	}
	list, err := control.Abandonable(ctx, func() (string, error) { return skills.List(resources) })
	if err != nil {
		return nil, fmt.Errorf("%w while listing the skills", err)
	}
	if list == "" {
		return offered.Without(tool.Name), nil
	}
	tool.Description += " The skills are:\n" + list
	return append(offered.Without(tool.Name), tool), nil
}

// WithServers adds the tools of MCP servers. It goes on without one that fails; one that hangs runs out the setup clock.
func (b Box) WithServers(ctx context.Context, offered tools.Registry, setup agent.ServerSetup) (tools.Registry, error) {
	type connection struct {
		tools tools.Registry
		err   error
		late  bool
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(setup.Servers)), func(name string) bool { return setup.Servers[name].Off() })
	if len(names) == 0 {
		return offered, nil
	}
	environ, err := setup.Environ(ctx)
	if err != nil {
		return nil, err
	}
	connections := make([]connection, len(names))
	var connecting sync.WaitGroup
	for i, name := range names {
		server, c := b.server(name, setup), &connections[i]
		connecting.Go(func() {
			c.tools, c.err = control.Abandonable(ctx, func() (tools.Registry, error) { return mcp.Connect(ctx, setup.Resources, environ, server) })
			c.late = ctx.Err() != nil
		})
	}
	connecting.Wait()
	offered = slices.Clone(offered)
	for i, c := range connections {
		switch {
		case c.late:
			return nil, fmt.Errorf("%w while connecting to the MCP server %s", context.Cause(ctx), names[i])
		case c.err != nil:
			setup.Notify(fmt.Sprintf("the MCP server %s is left out: %v", names[i], c.err))
		}
		for _, tool := range c.tools {
			// Two names can become one once they are fit for a vendor.
			for stem, n := tool.Name, 2; offered.Has(tool.Name); n++ {
				tool.Name = fmt.Sprintf("%.60s_%d", stem, n)
			}
			offered = append(offered, tool)
		}
	}
	return offered, nil
}

var secretName = regexp.MustCompile(`(?i)key|token|secret|password|authorization`)

// server also makes secrets of the credentials in a server's settings.
func (b Box) server(name string, setup agent.ServerSetup) mcp.Server {
	s := setup.Servers[name]
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for key, value := range values {
			if secretName.MatchString(key) {
				b.Secrets.Add(strings.TrimPrefix(value, "Bearer "))
			}
		}
	}
	return mcp.Server{Name: name, Command: s.Command, Args: s.Args, Env: s.Env, Dir: cmp.Or(s.Cwd, setup.Dir), URL: s.URL, Headers: s.Headers}
}
