package e2e

import (
	"archive/zip"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// spreadsheet makes a file of over 300 kB in LibreOffice's own format.
func spreadsheet(t *testing.T) string {
	var rows strings.Builder
	for row := range 7000 {
		fmt.Fprintf(&rows, "%d,%s,%s\n", row, rand.Text(), rand.Text())
	}
	table := rig.WriteFile(t, "ledger.csv", rows.String())
	rig.Command(t, rig.Environ(t), "soffice", "--headless", "--convert-to", "ods", "--outdir", filepath.Dir(table), table).Begin().Succeed()
	path := strings.TrimSuffix(table, ".csv") + ".ods"
	if size := len(rig.ReadFile(path)); size < 300_000 {
		t.Fatalf("the spreadsheet has only %d bytes", size)
	}
	return path
}

func TestASaveInTheLastStepIsOnDiskWhenTheRunCompletes(t *testing.T) {
	path := spreadsheet(t)
	reins := rig.NewHome(t, rig.Environ(t), slowApplications).Serve()
	script := rig.WriteFile(t, "save.yaml", rig.ScriptText(launchStep("soffice", "--nologo", path), awaitWindowStep("ledger.ods"),
		"click: {window: ledger.ods}", rig.Type("Paid in full\n"), "key: {keys: ctrl+s}"))
	reins.CLI("run", "--script", script, "--desktop", "private", "--allow", "input,launch").Succeed()

	archive, err := zip.OpenReader(path)
	rig.Must(t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, "content.xml")
	rig.Must(t, err)
	rig.Equal(t, "the entry was saved", strings.Contains(string(content), "Paid in full"), true)
	rig.Equal(t, "what was left unfinished", latestTask(t, reins).Detail, "")
	locks, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".~lock*"))
	rig.Equal(t, "lock files", len(locks), 0)
}

func TestAWindowThatWillNotCloseIsNamed(t *testing.T) {
	t.Parallel()
	reins, note := rig.NewHome(t, rig.Environ(t), "").Serve(), rig.WriteFile(t, "draft.txt", "")
	script := rig.WriteFile(t, "edit.yaml", rig.ScriptText(launchStep("mousepad", note), awaitWindowStep("draft.txt"), rig.Type("unsaved")))
	run := reins.CLI("run", "--script", script, "--desktop", "private", "--allow", "input,launch")
	rig.Contains(t, run.Succeed()+run.Err.String(), "Completed: ", "draft.txt", "would not close")
	rig.Equal(t, "the file", rig.MustRead(t, note), "")
}

// slowSaver opens a window in which a key starts a save that blocks until the file "go-on" exists.
func slowSaver(t *testing.T) (dir string, steps []string) {
	program := rig.WriteFile(t, "saver.py", `
import os, time, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
os.chdir(os.path.dirname(__file__))
def save(*_):
    while not os.path.exists("go-on"):
        time.sleep(0.05)
    time.sleep(0.5)
    open("saved", "w").write("yes")
def close(*_):
    open("closed", "w").write("yes")
    Gtk.main_quit()
window = Gtk.Window(title="Saver")
window.connect("key-release-event", save)
window.connect("delete-event", close)
window.show_all()
Gtk.main()
`)
	return filepath.Dir(program), []string{shellStep(fmt.Sprintf("/usr/bin/python3 '%s' &", program)), awaitWindowStep("Saver"), "key: {keys: f2}"}
}

func TestAFailedRunAlsoWaitsForItsPrograms(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	dir, steps := slowSaver(t)
	// This step fails at once, where most would first wait for the busy program.
	request := privately(t, append(steps, fmt.Sprintf("wait: {ms: 1, for: {file: %q}}", filepath.Join(dir, "never")))...)
	request.Allow = append(request.Allow, "read:"+dir)
	id := reins.Submit(request)
	rig.Contains(t, reins.Await(id, store.Notice).Text, "waiting for the programs")
	rig.Must(t, os.WriteFile(filepath.Join(dir, "go-on"), nil, 0o600))
	reins.Ended(id, "failed/error")
	rig.Equal(t, "saved and closed", rig.ReadFile(filepath.Join(dir, "saved"))+rig.ReadFile(filepath.Join(dir, "closed")), "yesyes")
}

func TestAnMCPClientThatLeavesLosesNoSave(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	dir, _ := slowSaver(t)
	client := overStdio(t, reins, "--desktop", "private", "--allow", "input,shell")
	client.call("shell", fmt.Sprintf(`{"command":"/usr/bin/python3 saver.py &","cwd":%q}`, dir))
	client.call("wait", `{"for":{"window":"Saver"}}`)
	client.call("key", `{"keys":"f2"}`)
	rig.Must(t, client.Close())
	rig.Must(t, os.WriteFile(filepath.Join(dir, "go-on"), nil, 0o600))
	reins.Ended(latestTask(t, reins).ID, "completed")
	rig.Equal(t, "saved", rig.ReadFile(filepath.Join(dir, "saved")), "yes")
}

func TestAStopEndsTheWaitForPrograms(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	_, steps := slowSaver(t)
	id := reins.Submit(privately(t, steps...))
	rig.Contains(t, reins.Await(id, store.Notice).Text, "waiting for the programs")
	rig.Equal(t, "runs stopped", reins.StopAll(), 1)
	reins.Ended(id, userStop)
}

func TestARunWaitsForACommandInATerminalAndForAProgramWithNoWindow(t *testing.T) {
	t.Parallel()
	reins, typed, launched := rig.NewHome(t, rig.Environ(t), "").Serve(), rig.WriteFile(t, "typed", ""), rig.WriteFile(t, "launched", "")
	inTerminal := reins.Submit(privately(t, launchStep("xterm", "-T", "Shell", "-e", "sh"), awaitWindowStep("Shell"),
		rig.Type(fmt.Sprintf("sleep 2; echo done > '%s'\n", typed))))
	windowless := reins.Submit(privately(t, launchStep("sh", "-c", `sleep 2; echo done > "$0"`, launched)))
	for id, file := range map[string]string{inTerminal: typed, windowless: launched} {
		rig.Equal(t, "what was left unfinished", reins.Ended(id, "completed").Detail, "")
		rig.Equal(t, file, rig.ReadFile(file), "done\n")
	}
}
