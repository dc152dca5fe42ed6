package tools_test

import (
	"context"
	"errors"
	"testing"

	"reins/tools/tooltest"
)

func TestARunClosesAfterItWasStoppedAsAProgramWasAboutToStart(t *testing.T) {
	resources := tooltest.NewEnv(t).Resources
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, _, err := resources.NewTree(stopped); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	resources.Close()
}
