package daemon

import (
	"reins/ui/api"
	"reins/ui/mcp"
)

// newAPI hands the HTTP interface the parts of the daemon. It must come after joinFleet.
func (d *daemon) newAPI(host, token string, quit func()) *api.Server {
	return api.New(api.Options{Host: host, Token: token, Runner: d.runner, Store: d.store,
		Home: d.Home, Keys: d.keys, Desktops: d.desktops, Status: d.status, Quit: quit,
		Fleet: d.fleet.Load(), Latch: d.latch, MCP: mcp.NewHandler(d.Version, d.runner, d.latch)})
}
