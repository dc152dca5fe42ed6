package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/tools"
)

func TestASkillSaysIfItsTextIsGarbled(t *testing.T) {
	env := &tools.Env{Resources: &tools.RunResources{Home: t.TempDir()}}
	dir := filepath.Join(folder(env.Resources), "menu")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for content, garbled := range map[string]bool{"café": false, "caf\xe9": true} {
		if err := os.WriteFile(filepath.Join(dir, mainFile), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		result, err := skill{Name: "menu"}.Run(t.Context(), env)
		if err != nil || strings.Contains(result.Text, "not UTF-8") != garbled {
			t.Errorf("%+q is loaded as %q, %v", content, result.Text, err)
		}
	}
}
