//go:build live

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
)

// TestLive has real models, with the keys in the environment, write a note on a private desktop.
func TestLive(t *testing.T) {
	models := strings.FieldsFunc(os.Getenv("REINS_LIVE_MODELS"), func(r rune) bool { return r == ',' })
	if len(models) == 0 {
		t.Fatal("name the models: make test-live MODELS=anthropic/claude-haiku-5-5")
	}
	env := append(rig.Environ(t), "OLLAMA_HOST="+os.Getenv("OLLAMA_HOST"))
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasSuffix(name, "_API_KEY") || strings.HasSuffix(name, "_BASE_URL") {
			env = append(env, entry)
		}
	}
	for _, model := range models {
		t.Run(model, func(t *testing.T) {
			reins, file := rig.NewHome(t, env, "budgets: {steps: 40, time: 10m}").Serve(), rig.WriteFile(t, "note.txt", "")
			goal := fmt.Sprintf("Launch mousepad with the argument %s, type exactly: Grüße, 世界 and save the file.", file)
			id := reins.Submit(agent.Request{Goal: goal, Model: model, Desktop: "private", Allow: []string{"input", "launch"}})
			for reins.Task(id).Status.Live() {
				time.Sleep(time.Second)
			}
			t.Log(reins.CLI("show", id).Succeed())
			reins.Ended(id, "completed")
			rig.Contains(t, rig.ReadFile(file), "Grüße, 世界")
		})
	}
}
