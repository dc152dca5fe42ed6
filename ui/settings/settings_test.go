package settings

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/store/config"
	"reins/tools/spelling"
	"reins/ui/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serviceWith(t *testing.T, text string) *Service {
	home := config.Home(t.TempDir())
	s := &Service{Home: home, Keys: config.NewKeys(home, config.NewSecrets()), ReplaceChords: func(_ []string, save func() error) error { return save() }}
	s.write(t, text)
	return s
}

func (s *Service) write(t *testing.T, text string) {
	must(t, os.WriteFile(s.Home.ConfigPath(), []byte(text), 0o600))
}

func (s *Service) expect(t *testing.T, want string) {
	t.Helper()
	if got, err := os.ReadFile(s.Home.ConfigPath()); string(got) != want {
		t.Errorf("the file is\n%s\nand not\n%s\n%v", got, want, err)
	}
}

// setting changes values, given as pairs of a name and a value, from what they are now.
func (s *Service) setting(pairs ...string) (change wire.SettingsChange) {
	for i := 0; i < len(pairs); i += 2 {
		change.Values = append(change.Values, wire.ValueChange{Name: pairs[i], Was: s.Get().Values[pairs[i]], Value: pairs[i+1]})
	}
	return change
}

func mcpChange(change wire.ServerChange) wire.SettingsChange {
	return wire.SettingsChange{MCPServers: []wire.ServerChange{change}}
}

func TestARefusedChangeNamesItsCauseAndChangesNothing(t *testing.T) {
	const text = "# mine\nmcpServers: {notes: {command: notes}}\n"
	s := serviceWith(t, text)
	for cause, change := range map[string]wire.SettingsChange{
		"never lowered":          s.setting("budgets.steps", "5", "ring_delay", "299ms"),
		"time with its unit":     s.setting("ring_delay", "500"),
		"whole number above 0":   s.setting("budgets.tokens", "1\nring_delay: 1ms"),
		"unknown provider":       s.setting("model", "nobody/x"),
		"PROVIDER/NAME":          s.setting("model", "gpt"),
		"must begin with http":   s.setting("ollama_url", "localhost:11434"),
		"must be a stop chord":   s.setting("hotkeys", " "),
		"no setting":             s.setting("fleet.url", "nats://x"),
		"already":                mcpChange(wire.ServerChange{Name: "NOTES", Command: "other"}),
		"command or its address": mcpChange(wire.ServerChange{Name: "new"}),
		"only letters":           mcpChange(wire.ServerChange{Name: "new", Command: "c", Variables: map[string]string{"a b": "c"}}),
		"server's address":       {Models: []wire.ServerChange{{Name: "chat/x"}}},
	} {
		if err := s.Change(change); err == nil || !strings.Contains(err.Error(), cause) || strings.HasPrefix(err.Error(), "line") {
			t.Errorf("%s: %v", cause, err)
		}
		s.expect(t, text)
	}
}

func TestAnEditByHandIsNeverOverwritten(t *testing.T) {
	s := serviceWith(t, "mcpServers: {notes: {command: old}}\n")
	ring, steps := s.setting("ring_delay", "1s"), s.setting("budgets.steps", "5")
	removal := mcpChange(wire.ServerChange{Name: "notes", Version: s.Get().MCPServers[0].Version, Remove: true})
	const byHand = "mcpServers: {notes: {command: new}}\nring_delay: 2s # by hand\n"
	s.write(t, byHand)
	for _, stale := range []wire.SettingsChange{ring, removal} {
		if err := s.Change(stale); !errors.Is(err, config.ErrChanged) {
			t.Errorf("%+v gave %v", stale, err)
		}
	}
	must(t, s.Change(steps))
	s.expect(t, byHand+"budgets:\n  steps: 5\n")

	s.ReplaceChords = func(_ []string, save func() error) error {
		s.write(t, "# during the change\n")
		return save()
	}
	if err := s.Change(s.setting("hotkeys", "pause")); !errors.Is(err, config.ErrChanged) {
		t.Errorf("an edit during the change gave %v", err)
	}
	s.expect(t, "# during the change\n")
}

func TestSecretsAreKeptAndNeverShown(t *testing.T) {
	const text = `ollama_url: http://me:SECRET@host
models: {chat/a: {url: "http://host/v1?key=SECRET"}}
mcpServers:
  local:
    command: npx
    args: [-y, "@scope/notes", --token, /SECRET, --key=SECRET, -pSECRET, "postgres://u:SECRET@db", SECRET]
    env: {PLAIN: SECRET, OLD: SECRET}
  far: {url: https://host/SECRET/mcp, headers: {X-Any: SECRET}}
`
	s := serviceWith(t, text)
	view := s.Get()
	if shown, _ := json.Marshal(view); strings.Contains(string(shown), "SECRET") || view.MCPServers[1].Summary != "npx -y @scope/notes --token … … … … …" {
		t.Errorf("the page gets %s", shown)
	}
	must(t, s.Change(mcpChange(wire.ServerChange{Name: "local", Version: view.MCPServers[1].Version, Command: "bunx", Variables: map[string]string{"OLD": "", "plain": "new"}})))
	s.expect(t, strings.NewReplacer("npx", "bunx", "OLD: SECRET", "plain: new").Replace(text))
}

func TestALinkedFileStaysLinked(t *testing.T) {
	s := serviceWith(t, "# shared\n")
	shared := filepath.Join(t.TempDir(), "dotfile")
	must(t, errors.Join(os.Rename(s.Home.ConfigPath(), shared), os.Symlink(shared, s.Home.ConfigPath())))
	must(t, s.Change(s.setting("budgets.time", "90m")))
	if text, _ := os.ReadFile(shared); string(text) != "# shared\nbudgets:\n  time: 90m\n" || s.Get().Values["budgets.time"] != "1h30m" {
		t.Errorf("the link's file is %q, and the page shows %q", text, s.Get().Values)
	}
	must(t, s.Change(s.setting("budgets.time", "")))
	if file, err := s.Home.Load(spelling.Hint); err != nil || file.Budgets != config.Default().Budgets {
		t.Errorf("an empty value gave %v, %v", file.Budgets, err)
	}
}
