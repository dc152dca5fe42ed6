package login

import (
	"strings"
	"testing"
)

func TestWhichSessionsShareAScreen(t *testing.T) {
	const wayland = "WAYLAND_DISPLAY=wayland-0 XDG_RUNTIME_DIR=/run/a DISPLAY=:0"
	for _, c := range []struct {
		one, other string
		shared     bool
	}{
		{"DISPLAY=:0", "DISPLAY=unix:0.0", true},
		{"DISPLAY=:1", "DISPLAY=:10", false},
		{"DISPLAY=:10", "DISPLAY=localhost:10", false},
		{wayland, "DISPLAY=:0", true},
		{wayland, "WAYLAND_DISPLAY=/run/a/wayland-0", true},
		{wayland, wayland + " WAYLAND_DISPLAY=wayland-1", false},
		{wayland, wayland + " XDG_SESSION_TYPE=x11 DISPLAY=:5", false},
		{"", "", false},
	} {
		one, other := Of(strings.Fields(c.one)).Display(), Of(strings.Fields(c.other)).Display()
		if one.Shares(other) != c.shared || other.Shares(one) != c.shared {
			t.Errorf("%q and %q: want shared to be %t", c.one, c.other, c.shared)
		}
	}
}
