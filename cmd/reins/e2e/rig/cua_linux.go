package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// CuaDriver prepares cua-driver as an MCP server on the screen. Its telemetry and update check are off, and it has no network to send them on.
func (s *Screen) CuaDriver() *exec.Cmd {
	_, thisFile, _, _ := runtime.Caller(0)
	server := exec.Command("node", filepath.Join(filepath.Dir(thisFile), "..", "peers", "cua.js"))
	server.Env = slices.Concat(s.Env, []string{"DO_NOT_TRACK=1", "CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_DRIVER_RS_UPDATE_CHECK=false"})
	// Tests that are isolated as a whole share their loopback with it, so that a browser that it launches reaches their servers.
	if os.Getenv(isolatedVariable) == "" {
		server.SysProcAttr = ownNetwork()
	}
	return server
}
