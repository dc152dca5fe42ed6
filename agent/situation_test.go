package agent

import (
	"strings"
	"testing"
)

func TestADesktopIsNamedByItsSession(t *testing.T) {
	for environ, want := range map[string]string{
		"DISPLAY=:0":                          "X11",
		"DISPLAY=:0 XDG_CURRENT_DESKTOP=XFCE": "XFCE on X11",
		"DISPLAY=:0 WAYLAND_DISPLAY=wayland-0 XDG_CURRENT_DESKTOP=ubuntu:GNOME": "ubuntu GNOME on Wayland",
	} {
		if got := linuxDesktopName(strings.Fields(environ)); got != want {
			t.Errorf("%s is named %q, want %q", environ, got, want)
		}
	}
}
