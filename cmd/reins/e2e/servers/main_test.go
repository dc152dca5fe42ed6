//go:build servers && linux

package servers

import (
	"os"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.MainIsolated(m)) }
