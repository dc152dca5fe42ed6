package daemon

import (
	"context"
	"log/slog"
	"net"
	"os"

	"reins/store/config"
)

// listen opens addr. Where that leaves the port open it tries the last start's
// first, so that the dashboard's address, and what a browser keeps under it, stay.
func listen(ctx context.Context, home config.Home, addr string) (net.Listener, error) {
	var network net.ListenConfig
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	file := home.Path("port")
	if last, unknown := os.ReadFile(file); unknown == nil && port == "0" {
		if listener, taken := network.Listen(ctx, "tcp", net.JoinHostPort(host, string(last))); taken == nil {
			return listener, nil
		}
	}
	listener, err := network.Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	if err := config.WriteFile(file, []byte(port)); err != nil {
		slog.Warn("the port will not be remembered", "error", err)
	}
	return listener, nil
}
