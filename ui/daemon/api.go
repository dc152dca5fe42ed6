package daemon

import (
	"context"

	"reins/agent/planner/model/providers"
	"reins/store/config"
	"reins/store/library"
	"reins/tools/builtin"
	"reins/tools/spelling"
	"reins/ui/api"
	"reins/ui/login"
	"reins/ui/mcp"
	"reins/ui/wire"
)

// newAPI hands the HTTP interface the parts of the daemon. It must come after joinFleet.
func (d *daemon) newAPI(host, token string, quit func()) *api.Server {
	options := api.Options{
		Host: host, Token: token, Tasks: api.LocalTasks(d.runner), Runner: d.runner, Store: d.store, Library: library.Open(d.Home),
		Tools: builtin.All(), Providers: providerList{home: d.Home, keys: d.keys}, Keys: d.keys, Settings: d.newSettings(),
		Desktop: d.desktops, Latch: d.latch, MCP: mcp.NewHandler(d.Version, d.runner, d.latch), Status: d.status, Offer: d.desktops.Offer, Quit: quit,
		Recorder: d.recorder,
	}
	member := d.fleet.Load()
	if member == nil {
		return api.New(options)
	}
	options.Fleet, options.Tasks = member, api.WithFleet(options.Tasks, d.store, member)
	server := api.New(options)
	member.AnswerCalls(server.AnswerCall)
	return server
}

// providerList is the api.Providers of a home.
type providerList struct {
	home config.Home
	keys *config.Keys
}

func (providerList) FindService(name string) (api.KeyedService, error) { return login.Find(name) }

func (l providerList) List(ctx context.Context) wire.Providers {
	settings, _ := l.home.Load(spelling.Hint) // a fault in it is reported when a task starts
	list := wire.Providers{Default: providers.Default(settings, l.keys), Configured: settings.Model != ""}
	for _, p := range providers.List(ctx, settings, l.keys) {
		list.Providers = append(list.Providers, wire.Provider{ID: p.ID, Name: p.Name, NeedsKey: p.NeedsKey, Models: p.Models, Key: p.Key, Problem: p.Problem})
	}
	return list
}
