package login

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhatAClientLeftOutComesFromTheNearestAncestorThatHasIt(t *testing.T) {
	const desk = "HOME=/h DISPLAY=:1 DBUS_SESSION_BUS_ADDRESS=b REINS_HOME=/r OPENAI_API_KEY=k"
	const all, none = "map[DBUS_SESSION_BUS_ADDRESS:b DISPLAY::1 REINS_HOME:/r]", "map[]"
	for name, c := range map[string]struct{ own, ancestors, want string }{
		"the parent":                    {"HOME=/h", desk, all},
		"past a wrapper and a title":    {"HOME=/h", "HOME=/h|electron --type=utility|" + desk, all},
		"the rest of a named display":   {"HOME=/h DISPLAY=:1 REINS_HOME=/own", desk, "map[DBUS_SESSION_BUS_ADDRESS:b]"},
		"not for another display":       {"HOME=/h DISPLAY=:2", desk, none},
		"not if none is wanted":         {"HOME=/h DISPLAY=", desk, none},
		"not for another bus":           {"HOME=/h DBUS_SESSION_BUS_ADDRESS=disabled:", desk, none},
		"not for another home folder":   {"HOME=/test", "HOME=/test|" + desk, none},
		"not past another home folder":  {"HOME=/h", "HOME=/test|" + desk, none},
		"a private desktop stays so":    {"HOME=/h", "HOME=/h DISPLAY=:9 REINS_PRIVATE_DESKTOP=1|" + desk, "map[DISPLAY::9 REINS_PRIVATE_DESKTOP:1]"},
		"the home on a headless server": {"HOME=/h", "HOME=/h REINS_HOME=/r", "map[REINS_HOME:/r]"},
	} {
		var ancestors [][]string
		for environ := range strings.SplitSeq(c.ancestors, "|") {
			ancestors = append(ancestors, strings.Fields(environ))
		}
		if got := fmt.Sprint(leftOut(strings.Fields(c.own), slices.Values(ancestors))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
