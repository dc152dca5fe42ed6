package daemon

import (
	"context"
	"log/slog"
	"net"
	"os"

	"reins/store/config"
)

// listen opens addr. For port 0 it first tries the port of the last start, so that
// the dashboard keeps its address, and with it the browser's stored data.
func listen(ctx context.Context, home config.Home, addr string) (net.Listener, error) {
	var network net.ListenConfig
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	file := home.Path("port")
	if last, err := os.ReadFile(file); err == nil && port == "0" {
		if listener, err := network.Listen(ctx, "tcp", net.JoinHostPort(host, string(last))); err == nil {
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
