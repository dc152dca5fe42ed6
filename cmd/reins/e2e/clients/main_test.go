//go:build clients

// Package clients tests reins under real MCP clients, with a stand-in for the model behind each.
package clients

import (
	"os"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.MainIsolated(m)) }
