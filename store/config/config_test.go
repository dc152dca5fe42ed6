package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"reins/tools/spelling"
)

func load(t *testing.T, text string) (Config, error) {
	home := Home(t.TempDir())
	if err := os.WriteFile(home.ConfigPath(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return home.Load(spelling.Hint)
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	want := Default()
	want.RingDelay, want.Hotkeys, want.Clocks.Tools = time.Second, []string{"ctrl+f12"}, map[string]time.Duration{"type": 5 * time.Minute}
	for _, text := range []string{
		"ring_delay: 1s\nhotkeys: [ctrl+f12]\nclocks:\n  tools: {type: 5m}\n",
		"\uFEFF# mine\r\n---\r\nRing_Delay: 1000 ms\r\nHOTKEYS: ctrl+f12\r\nprivate:\r\nclocks:\r\n  tools:\r\n    Type: 300s\r\n",
		"// mine\n{\"ring_delay\": \"1s\", /* why */ \"hotkeys\": [\"ctrl+f12\",], \"clocks\": {\"tools\": {\"type\": \"5m\"}}}",
		"{\n\t\"ring_delay\": \"1s\", \"hotkeys\": [\"ctrl+f12\"], \"clocks\": {\"tools\": {\"type\": \"5m\"}}\n}",
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestAServersVariablesMayDifferInCaseAlone(t *testing.T) {
	got, err := load(t, "mcpServers: {s: {command: c, env: {http_proxy: a, HTTP_PROXY: b}}}")
	if want := map[string]string{"http_proxy": "a", "HTTP_PROXY": "b"}; err != nil || !reflect.DeepEqual(got.MCPServers["s"].Env, want) {
		t.Errorf("got %+v, %v", got.MCPServers, err)
	}
}

func TestAWorkerCanRequireTheSandbox(t *testing.T) {
	if got, err := load(t, "fleet: {sandbox: yes}"); err != nil || !got.Fleet.Sandbox {
		t.Errorf("got %+v, %v", got.Fleet, err)
	}
}

func TestFaultsInSettings(t *testing.T) {
	for text, want := range map[string]string{
		"model: a/b\nring: 1s":     `line 2: unknown setting "ring"`,
		"clocks:\n  setpu: 1s":     `line 2: unknown setting "setpu": did you mean "setup"?`,
		"clocks:\n  tool: -1s":     "line 2: tool must be a time",
		"clocks: 5s":               "line 1: clocks must be made of name: value pairs",
		"model: a/b\nModel: c/d":   `line 2: "Model" stands twice`,
		"hotkeys: []":              "at least one chord",
		"ring_delay: 299ms":        "never lowered",
		"private: {width: 100000}": "from 320 to 8192",
		"model: a\n---\nmodel: b":  "line 3: a second document",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
