package control

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestALoopThatOpensANewShellForEachRoundIsHeldJustAfterAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var registry Registry
		isHeld := func() bool {
			run, _ := registry.Register()
			defer registry.Finish(run) //nolint:errcheck // nothing stops it
			run.SetShell(&Shell{})
			return registry.Hold(run)
		}
		_, _ = registry.Register()
		registry.StopAll(StoppedBy("a test"))
		atOnce := isHeld()
		time.Sleep(Cooldown)
		if later := isHeld(); !atOnce || later {
			t.Errorf("held at once: %t; after the cooldown: %t", atOnce, later)
		}
	})
}
