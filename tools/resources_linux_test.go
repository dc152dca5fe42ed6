package tools_test

import (
	"context"
	"errors"
	"testing"

	"reins/control/proc"
	"reins/tools/tooltest"
)

func TestARunClosesAfterItWasStoppedAsAProgramWasAboutToStart(t *testing.T) {
	watchdog, err := proc.NewWatchdog(func() proc.Child { return proc.Child{Program: "cat"} })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(watchdog.Close)
	resources := tooltest.NewEnv(t).Resources
	resources.Watchdog = watchdog
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, _, err := resources.NewTree(stopped); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	resources.Close()
}
