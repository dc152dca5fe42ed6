package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/ui/demo"
	"reins/ui/wire"
)

// demoNotes returns what the notes of a home's demos hold.
func demoNotes(r *rig.Reins) (text string) {
	for _, entry := range r.Env {
		if folder, found := strings.CutPrefix(entry, "TMPDIR="); found {
			paths, _ := filepath.Glob(filepath.Join(folder, "reins-demo-*", "note-*.txt"))
			for _, path := range paths {
				text += rig.ReadFile(path)
			}
		}
	}
	return text
}

func TestTheDemoCompletesOnlyOnceItsNoteIsSaved(t *testing.T) {
	for _, editor := range []struct{ name, saves, ending, says, note string }{
		{"slow", `sleep 2; printf "%s\n" "$line" > "$0"`, "completed", "", demo.Text},
		{"wrong", `echo "$line?" > "$0"`, "failed/error", "bytes are not that text", strings.Replace(demo.Text, "\n", "?\n", 1)},
	} {
		t.Run(editor.name, func(t *testing.T) {
			t.Parallel()
			mousepad := rig.WriteFile(t, "mousepad", "#!/bin/sh\nexec xterm -T \"$2\" -e sh -c 'read -r line; "+editor.saves+"; sleep 600' \"$2\"\n")
			reins := rig.NewHome(t, append(rig.Environ(t), "PATH="+filepath.Dir(mousepad)+":"+os.Getenv("PATH")), "").Serve()
			var started wire.Started
			rig.Must(t, json.Unmarshal([]byte(reins.HTTP("POST", "/api/demo", "").Body), &started))
			task := reins.Ended(started.ID, editor.ending)
			rig.Contains(t, task.Detail, editor.says)
			rig.Equal(t, "the note", demoNotes(reins), editor.note)
		})
	}
}

func TestWaitingForAFileToHoldAText(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	notepads := rig.WriteFile(t, "note.txt", "\uFEFFcafé\r\n")
	id := d.Unallowed(fmt.Sprintf(`wait: {for: {file: %q, equals: "café\n"}}`, notepads))
	request := d.Asked(id)
	rig.Equal(t, "the scope", request.Scope, hitl.Read.Narrowed(notepads))
	d.Answer(request, hitl.Once)
	d.Ended(id, "completed")
	for condition, says := range map[string]string{
		`{"equals":"a"}`: "equals needs file", `{"file":"a","equals":"","window":"b"}`: "nothing on the screen",
	} {
		rig.Contains(t, d.HTTP("POST", "/api/tasks", `{"steps":[{"wait":{"for":`+condition+`}}]}`).Body, says)
	}
}
