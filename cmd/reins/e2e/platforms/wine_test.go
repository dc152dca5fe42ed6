//go:build platforms

package platforms

import (
	"debug/pe"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// windowsBuild makes builds take turns, so that the second finds all in the cache.
var windowsBuild sync.Mutex

func buildForWindows(t testing.TB, output, source, linking string) {
	windowsBuild.Lock()
	defer windowsBuild.Unlock()
	build := exec.Command("go", "build", "-ldflags", "-s -w "+linking, "-o", output, source)
	build.Env = append(os.Environ(), "GOOS=windows", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", source, err, out)
	}
}

// newWindows is a new Windows. dir has the sink, and one more program that is built from source.
func newWindows(t testing.TB, source string) (screen *rig.Screen, dir string) {
	screen, dir = rig.NewScreenOf(t, screenSize), t.TempDir()
	prefix := filepath.Join(dir, "prefix")
	screen.Env = append(screen.Env, "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=")
	t.Cleanup(func() { screen.Start("wineserver", "-k").Code(); screen.Start("wineserver", "-w").Code() })
	boot := screen.Start("wine", "wineboot", "--init")
	buildForWindows(t, filepath.Join(dir, filepath.Base(source)+".exe"), source, "")
	buildForWindows(t, filepath.Join(dir, "sink.exe"), "./testdata/sink", "-H windowsgui")
	boot.Succeed()
	// Go's runtime needs a library that Wine 8 lacks.
	exports := rig.WriteFile(t, "random.def", "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
	screen.Run("x86_64-w64-mingw32-ld", "--shared", "-e", "0", "-o", filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll"), exports)
	return screen, dir
}

// wineDesk is a new Windows with reins.exe in dir, and no daemon yet.
func wineDesk(t testing.TB) (screen *rig.Screen, r *rig.Reins, dir string) {
	screen, dir = newWindows(t, "reins/cmd/reins")
	r = rig.NewHome(t, screen.Env, "")
	r.Program, r.Emulated = rig.WriteFile(t, "reins", fmt.Sprintf("#!/bin/sh\nexec wine %q \"$@\"\n", filepath.Join(dir, "reins.exe"))), true
	return screen, r, dir
}

func startWine(t testing.TB) *platform {
	p, _, _ := startWineOn(t)
	return p
}

func startWineOn(t testing.TB) (*platform, *rig.Screen, string) {
	screen, r, dir := wineDesk(t)
	p := &platform{Reins: r.Serve(), look: screen.Image, chord: chordOf(screen.Person())}
	p.paste = func() string {
		reader := screen.Start("xclip", "-o", "-selection", "clipboard")
		reader.Code()
		return reader.Out.String()
	}
	return p.withSink(t, screen.Env, "wine", filepath.Join(dir, "sink.exe")), screen, dir
}

func TestWindowsUnderWine(t *testing.T) {
	t.Parallel()
	p, screen, dir := startWineOn(t)
	on := func(name string, check func(t *testing.T)) {
		t.Run(name, func(t *testing.T) { defer p.For(t)(); check(t) })
	}
	on("the demo in Notepad, and a stop there", func(t *testing.T) {
		rig.Contains(t, p.CLI("demo").Succeed(), "The note is saved")
		id := p.start(`type: {text: "` + strings.Repeat("on and on ", 1000) + `", delay_ms: 20}`)
		p.Await(id, store.StepStarted)
		screen.Shot("wine")
		p.chord()
		rig.Contains(t, p.Ended(id, userStop).Detail, "Ctrl+Alt+Esc")
		screen.Run("wine", "taskkill", "/f", "/im", "notepad.exe")
		p.Complete("focus: {title: Sink}")
	})
	on("a command's tree ends at a stop", func(t *testing.T) {
		sinks := func() int {
			return strings.Count(fmt.Sprint(rig.Marked("WINEPREFIX="+filepath.Join(dir, "prefix"))), "sink.exe")
		}
		id := p.start(`shell: {command: 'echo "a b" & exit 3'}`)
		step := p.Ended(id, "failed/error").Steps[0]
		rig.Equal(t, "the command", strings.TrimSpace(step.Output)+" "+step.Error, `"a b" the command ended with exit code 3`)
		id = p.start(`shell: {command: 'echo %who%', env: {WHO: 'Ann (lab)'}}`)
		rig.Equal(t, "a plain value", strings.TrimSpace(p.Ended(id, "completed").Steps[0].Output), "Ann (lab)")
		_, err := p.Client.Start(t.Context(), agent.Request{Script: rig.Steps(t, `shell: {command: 'echo %who%', env: {WHO: 'a & exit 3'}}`)})
		rig.Contains(t, fmt.Sprint(err), "would read the value of %WHO%")
		id = p.start(fmt.Sprintf(`shell: {command: 'start sink.exe', cwd: 'Z:%s'}`, dir), "wait: {ms: 600000}")
		rig.Eventually(t, "a second sink", func() bool { return sinks() == 2 })
		p.CLI("stop").Succeed()
		p.Ended(id, userStop)
		rig.Eventually(t, "its end", func() bool { return sinks() == 1 })
		p.Complete("focus: {title: Sink}")
	})
	on("launch by name", func(t *testing.T) { launchByNameUnderWine(t, p, screen) })
	on("files", func(t *testing.T) {
		id := p.start(fmt.Sprintf(`write_file: {path: 'Z:%s\out\a.txt', content: Grüße}`, dir))
		p.Ended(id, "completed")
		rig.Equal(t, "the file", rig.ReadFile(filepath.Join(dir, "out/a.txt")), "Grüße")
	})
	on("autostart opens no console", func(t *testing.T) {
		rig.Equal(t, "exit code with no reinsw.exe", p.CLI("autostart").Code(), 1)
		quiet := filepath.Join(dir, "reinsw.exe")
		buildForWindows(t, quiet, "reins/cmd/reins", "-H windowsgui")
		p.CLI("autostart").Succeed()
		rig.Contains(t, screen.Run("wine", "reg", "query", `HKCU\Software\Microsoft\Windows\CurrentVersion\Run`), `reinsw.exe serve --home "Z:`)
		file, err := pe.Open(quiet)
		rig.Must(t, err)
		defer file.Close()
		rig.Equal(t, "its subsystem", file.OptionalHeader.(*pe.OptionalHeader64).Subsystem, pe.IMAGE_SUBSYSTEM_WINDOWS_GUI)
		rig.Contains(t, p.CLI("autostart", "off").Succeed(), "does not start")
		rig.Contains(t, p.CLI("doctor").Succeed(), "your desktop: Windows", "ok    Ctrl+Alt+Esc: armed")
	})
	conform(t, p)
}
