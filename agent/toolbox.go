package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reins/control"
	"reins/store"
	"reins/store/config"
	"reins/tools"
	"reins/tools/browser"
	"reins/tools/mcp"
	"reins/tools/skills"
	"reins/tools/web"
)

// forModel leaves out the tools that could only fail, and the scripts' way to call a server.
func (r *Runner) forModel(offered tools.Registry, knowledge string) tools.Registry {
	offered = offered.Without("mcp")
	if knowledge == "" {
		offered = offered.Without("retrieve")
	}
	if !slices.ContainsFunc(web.Engines, func(engine string) bool { return r.options.Keys.Source(engine) != config.NoKey }) {
		offered = offered.Without("web_search")
	}
	if _, err := browser.Find(); err != nil {
		offered = offered.Without("browser")
	}
	return offered
}

// fillToolbox adds what only setup can know, and tells a new conversation of it.
func (r *run) fillToolbox(ctx context.Context) error {
	before := len(r.tools)
	if r.listsSkills {
		kit := r.kit
		list, err := control.Abandonable(ctx, func() (string, error) { return skills.List(kit) })
		if err != nil {
			return fmt.Errorf("%w while listing the skills", err)
		}
		if tool := skills.Tool(); list != "" {
			tool.Description += " The skills are:\n" + list
			r.tools = append(slices.Clip(r.tools), tool)
		}
	}
	if r.connects {
		if err := r.connectServers(ctx); err != nil {
			return err
		}
	}
	open := r.reopen
	if r.reopen = nil; open == nil || len(r.tools) == before {
		return nil
	}
	reopened, err := open(r.tools)
	if err != nil {
		return err
	}
	r.planner = reopened
	return r.preparePlanner(ctx)
}

// connectServers goes on without a server that fails. One that hangs runs out the setup clock.
func (r *run) connectServers(ctx context.Context) error {
	type connection struct {
		tools tools.Registry
		err   error
		late  bool
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.config.MCPServers)), func(name string) bool { return r.config.MCPServers[name].Off() })
	connections, kit, environ := make([]connection, len(names)), r.kit, r.desk.Environ
	var connecting sync.WaitGroup
	for i, name := range names {
		server, c := r.serverNamed(name), &connections[i]
		connecting.Go(func() {
			c.tools, c.err = control.Abandonable(ctx, func() (tools.Registry, error) { return mcp.Connect(ctx, kit, environ, server) })
			c.late = ctx.Err() != nil
		})
	}
	connecting.Wait()
	for i, c := range connections {
		switch {
		case c.late:
			return fmt.Errorf("%w while connecting to the MCP server %s", context.Cause(ctx), names[i])
		case c.err != nil:
			r.note(store.Notice, fmt.Sprintf("the MCP server %s is left out: %v", names[i], c.err))
		}
		for _, tool := range c.tools {
			// Two names can become one once they are fit for a vendor.
			for stem, n := tool.Name, 2; r.tools.Has(tool.Name); n++ {
				tool.Name = fmt.Sprintf("%.60s_%d", stem, n)
			}
			r.tools = append(slices.Clip(r.tools), tool)
		}
	}
	return nil
}

var secretName = regexp.MustCompile(`(?i)key|token|secret|password|authorization`)

func (r *run) serverNamed(name string) mcp.Server {
	s := r.config.MCPServers[name]
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for key, value := range values {
			if secretName.MatchString(key) {
				r.runner.options.Secrets.Add(strings.TrimPrefix(value, "Bearer "))
			}
		}
	}
	return mcp.Server{Name: name, Command: s.Command, Args: s.Args, Env: s.Env, Dir: cmp.Or(s.Cwd, r.env.Load().Dir), URL: s.URL, Headers: s.Headers}
}
