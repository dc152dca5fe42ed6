package config

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

const server = "mcpServers:\n  s:\n    command: c\n    "

func TestSettingsChangeNoTextUnseen(t *testing.T) {
	for text, want := range map[string]string{
		server + "env:\n      TOKEN: abc #hunter2": "line 5: TOKEN is cut short at a #",
		server + "env:\n      TOKEN: #hunter2":     "line 5: TOKEN is cut short at a #",
		server + "env: {TOKEN: abc,hunter2}":       "line 4: TOKEN is cut short at a comma",
		server + "env: {TOKEN: !hunter2 }":         "line 4: TOKEN begins with !",
		server + "env: {TOKEN: &hunter2 }":         "line 4: TOKEN begins with &",
		server + "env: {ROOT: ~}":                  "line 4: ROOT is ~",
		server + "args: [--root, ~]":               "line 4: an entry of args is ~",
		server + "args:\n    - #general":           "line 5: an entry of args is cut short at a #",
		server + "cwd: /srv/team #2":               "line 4: cwd is cut short at a #",
		server + "args: &a [*a]":                   "line 4: the alias *a stands inside its own anchor",
	} {
		got, err := load(t, text)
		if said := fmt.Sprint(err); !strings.Contains(said, want) || strings.Contains(said, "hunter2") {
			t.Errorf("%q gave %+v, %v", text, got.MCPServers, err)
		}
	}
}

func TestSettingsThatAreClearAreRead(t *testing.T) {
	got, err := load(t, "model: ~\nring_delay: 1s #slow\nfleet: #none\n"+server+"cwd: ~\n    args: [007, '~', yes]\n    env: {A: , B: 1.10}\n    #url: x")
	want := MCPServer{Command: "c", Cwd: "~", Args: []string{"007", "~", "yes"}, Env: map[string]string{"A": "", "B": "1.10"}}
	if err != nil || got.Model != "" || got.RingDelay != time.Second || !reflect.DeepEqual(got.MCPServers["s"], want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
