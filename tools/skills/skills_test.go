package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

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

func TestTheListGivesEachSkillsDescription(t *testing.T) {
	resources := &tools.RunResources{Home: t.TempDir()}
	if err := os.CopyFS(folder(resources), fstest.MapFS{
		"colon/SKILL.md": {Data: []byte("---\ndescription: Use when: paying\n---\nText")},
		"long/SKILL.md":  {Data: []byte("# " + strings.Repeat("x", 301))},
		"other/notes.md": {Data: []byte("No skill")},
	}); err != nil {
		t.Fatal(err)
	}
	if list, err := List(resources); err != nil || list != "- colon: Use when: paying\n- long: "+strings.Repeat("x", 300)+"…\n" {
		t.Errorf("the list is %q, %v", list, err)
	}
}
