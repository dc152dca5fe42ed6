//go:build chores

// Package chores has an MCP client do everyday jobs in real applications, while every core is busy.
// Each chore is written as a model would call it, with no fixed waits, and is judged by what was saved or sent.
// The same jobs are also recorded from a person, and replayed on other desktops.
package chores

import (
	"os"
	"runtime"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestMain(m *testing.M) {
	os.Exit(rig.MainIsolated(m))
}

// occupyCores keeps every core busy until the test ends.
func occupyCores(t *testing.T) {
	for range runtime.NumCPU() {
		go func() {
			for t.Context().Err() == nil {
				runtime.Gosched()
			}
		}()
	}
}
