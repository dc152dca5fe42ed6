//go:build linux

package x11

import (
	"testing"

	"reins/tools/desktop"
)

func TestEachSentEventIsClaimedOnce(t *testing.T) {
	var log sentLog
	log.start()
	log.add(desktop.ButtonDown, 1)
	log.add(desktop.KeyDown, 50)
	log.add(desktop.KeyDown, 38)
	for _, c := range []struct {
		name  string
		event sentEvent
		own   bool
	}{
		{"another client's key", sentEvent{desktop.KeyDown, 9}, false},
		{"the last key sent", sentEvent{desktop.KeyDown, 38}, true},
		{"that key again", sentEvent{desktop.KeyDown, 38}, false},
		{"an earlier key, which the server swallowed", sentEvent{desktop.KeyDown, 50}, false},
		{"a button that the keys overtook", sentEvent{desktop.ButtonDown, 1}, true},
	} {
		if got := log.claim(c.event.kind, c.event.code); got != c.own {
			t.Errorf("%s: claimed is %t", c.name, got)
		}
	}
}
