package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

func TestLaunchStartsAnApplicationByItsEverydayName(t *testing.T) {
	screen, data := rig.NewScreen(t), t.TempDir()
	for name, entry := range map[string]string{
		"jotter.desktop": "Name=Jotter\nName[de]=Notizblock\nDBusActivatable=true\nExec=mousepad --disable-server %U",
		"marker.desktop": "Name=Mark Maker\nTerminal=true\nExec=touch %F",
	} {
		rig.Must(t, os.MkdirAll(filepath.Join(data, "applications"), 0o700))
		rig.Must(t, os.WriteFile(filepath.Join(data, "applications", name), []byte("[Desktop Entry]\nType=Application\n"+entry+"\n"), 0o600))
	}
	reins := rig.NewHome(t, append(screen.Env, "XDG_DATA_HOME="+data), slowApplications).Serve()

	id := reins.Unallowed(launchStep("Notizblock", rig.WriteFile(t, "a $(b) c.txt", "")))
	request := reins.Asked(id)
	rig.Contains(t, request.Action, "Launch Notizblock ", "which runs /", "/mousepad --disable-server")
	reins.Answer(request, hitl.Task)
	rig.Contains(t, reins.Ended(id, "completed").Steps[0].Output, "Started Jotter")
	screen.AwaitWindow("a $(b) c.txt")

	mark := filepath.Join(t.TempDir(), "a; b")
	reins.Complete(launchStep("mark maker", mark))
	rig.Eventually(t, "the file that the terminal's command makes", func() bool { _, err := os.Stat(mark); return err == nil })

	rig.Contains(t, reins.Ended(reins.Script(launchStep("Mousepda")), "failed/error").Detail, `the nearest installed are "Mousepad"`)
	rig.Contains(t, reins.Ended(reins.Script(launchStep("LibreOffice")), "failed/error").Detail, "could mean", `"LibreOffice Calc"`, `"LibreOffice Writer"`)

	// The system's own entry, and the person's, both open on a private desktop.
	id = reins.Submit(privately(t, launchStep("Mousepad", rig.WriteFile(t, "apart.txt", "")), awaitWindowStep("apart.txt"),
		launchStep("Jotter", rig.WriteFile(t, "aside.txt", "")), awaitWindowStep("aside.txt")))
	reins.Ended(id, "completed")
	rig.Equal(t, "a private window is on the person's screen", strings.Contains(screen.Titles(), "apart") || strings.Contains(screen.Titles(), "aside"), false)
}
