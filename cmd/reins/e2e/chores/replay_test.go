//go:build chores

package chores

import (
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// setting is how a replay's desktop differs from a plain one, on which every job is recorded.
type setting struct {
	size                                    image.Point
	fresh, scaled, dark, other, moved, busy bool
}

var (
	plainSize = image.Pt(1280, 800)
	laptop    = image.Pt(1366, 768)
	fourK     = image.Pt(3840, 2160)
)

// settings has each difference alone, and then mixed with others.
var settings = []setting{
	{size: plainSize},
	{size: plainSize, fresh: true},
	{size: laptop},
	{size: fourK},
	{size: fourK, scaled: true},
	{size: plainSize, dark: true},
	{size: plainSize, other: true},
	{size: plainSize, moved: true},
	{size: plainSize, busy: true},
	{size: laptop, fresh: true, other: true},
	{size: laptop, scaled: true},
	{size: laptop, dark: true, other: true, moved: true},
	{size: laptop, other: true, busy: true},
	{size: fourK, scaled: true, dark: true, other: true},
	{size: fourK, fresh: true, moved: true},
	{size: plainSize, scaled: true, other: true},
	{size: plainSize, fresh: true, dark: true},
	{size: plainSize, fresh: true, other: true, busy: true},
	{size: laptop, dark: true, moved: true, busy: true},
	{size: fourK, fresh: true, scaled: true, dark: true, other: true, moved: true},
}

func (s setting) String() string {
	words := []string{fmt.Sprintf("%dx%d", s.size.X, s.size.Y)}
	for i, holds := range []bool{s.fresh, s.scaled, s.dark, s.other, s.moved, s.busy} {
		if holds {
			words = append(words, []string{"fresh", "scaled", "dark", "other", "moved", "busy"}[i])
		}
	}
	return strings.Join(words, "-")
}

// desk is a person's desktop in one setting, with a daemon.
type desk struct {
	folder
	setting
	screen *rig.Screen
	reins  *rig.Reins
}

func newDesk(t *testing.T, s setting) *desk {
	screen := rig.NewScreenOf(t, s.size)
	screen.Env = append(screen.Env, "SAL_USE_VCLPLUGIN=gtk3", "SHELL=/bin/bash")
	if s.dark {
		screen.Env = append(screen.Env, "GTK_THEME=Adwaita:dark")
	}
	if s.scaled {
		screen.Run("xrdb", "-nocpp", rig.WriteFile(t, "resources", "Xft.dpi: 144\n"))
	}
	screen.WithBus()
	return &desk{folder: homeOf(t, screen), setting: s, screen: screen, reins: screen.Serve()}
}

// record has a person do a job, and saves the script in a file.
func record(t *testing.T, j job, fresh bool, file string) {
	d := newDesk(t, setting{size: plainSize, fresh: fresh})
	task, p := j.begin(d, false), newPerson(t, d.screen)
	defer d.screen.Shot(filepath.Base(file))
	p.awaitWindow(j.window)
	args := []string{"record", "--yes", "-o", file}
	for name, value := range task.values {
		args = append(args, "--param", name+"="+value)
	}
	recording := d.reins.CLI(args...)
	rig.Eventually(t, "the recording", func() bool { return strings.Contains(recording.Err.String(), "Recording") || recording.Exited() })
	p.look()
	j.do(p, task.values)
	rig.Eventually(t, "the person's own result", func() bool { return task.result() == task.want })
	recording.Signal(syscall.SIGINT)
	recording.Succeed()
	steps, _, _ := strings.Cut(rig.MustRead(t, file), "\nimages:")
	t.Log(steps)
}

// The ways in which a replay can end.
const (
	correct = "correct"
	stopped = "stopped"
	wrong   = "wrong but Completed"
)

// replay runs a script as soon as the application has a window, and judges by what was saved or sent.
func replay(t *testing.T, j job, s setting, script string) (verdict, detail string) {
	d := newDesk(t, s)
	task := j.begin(d, s.other)
	window := d.screen.AwaitWindow(j.window)
	if s.moved {
		d.screen.Run("xdotool", "windowmove", fmt.Sprint(window.ID), "137", "61")
	}
	if s.busy {
		occupyCores(t)
	}
	args := []string{"run", "--script", script, "--allow", "input,screen,launch"}
	for name, value := range task.values {
		args = append(args, "--set", name+"="+value)
	}
	run := d.reins.CLI(args...)
	// Every step has a limit of its own, so the run ends, however busy the cores are.
	for !run.Exited() {
		time.Sleep(50 * time.Millisecond)
	}
	if run.Code() != 0 {
		d.screen.Shot(j.name + "-" + s.String())
		lines := strings.Split(strings.TrimSpace(run.Err.String()), "\n")
		return stopped, strings.Join(lines[max(0, len(lines)-4):], "\n")
	}
	// An application may still be writing what the last step asked for.
	for deadline := time.Now().Add(10 * time.Second); task.result() != task.want; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.screen.Shot(j.name + "-" + s.String())
			return wrong, fmt.Sprintf("got %q, want %q\n%s", task.result(), task.want, run.Err)
		}
	}
	return correct, timesOf(t, d.reins)
}

// timesOf says where the latest run spent its time. A step's includes its wait for the application to finish with the step before.
func timesOf(t *testing.T, r *rig.Reins) string {
	const ring = 300 * time.Millisecond
	tasks, err := r.Client.Tasks(t.Context(), store.Page{Limit: 1})
	rig.Must(t, err)
	steps := r.Task(tasks[0].ID).Steps
	var rings time.Duration
	byTool, counts := map[string]time.Duration{}, map[string]int{}
	for _, step := range steps {
		took := step.FinishedAt.Sub(step.StartedAt)
		if os.Getenv("REINS_STEP_TIMES") != "" {
			t.Logf("%5d ms  %s", took.Milliseconds(), step.Summary)
		}
		if step.Target != nil {
			took, rings = took-ring, rings+ring
		}
		byTool[step.Tool] += took
		counts[step.Tool]++
	}
	text := fmt.Sprintf("in %.1f s: rings %.1f s", steps[len(steps)-1].FinishedAt.Sub(steps[0].StartedAt).Seconds(), rings.Seconds())
	for _, tool := range slices.Sorted(maps.Keys(byTool)) {
		text += fmt.Sprintf(", %d %s %.1f s", counts[tool], tool, byTool[tool].Seconds())
	}
	return text
}

// recorded returns a job's script. One that is in dir already is not recorded again.
func recorded(t *testing.T, j job, fresh bool, dir string) string {
	profile := pick(fresh, "used", "fresh")
	file := filepath.Join(dir, j.name+"-"+profile+".yaml")
	if rig.ReadFile(file) == "" && !t.Run("record-"+profile, func(t *testing.T) { record(t, j, fresh, file) }) {
		t.FailNow()
	}
	return file
}

func TestARecordedChoreIsReplayedWithOtherDataOnAnotherDesktop(t *testing.T) {
	script := recorded(t, thunarJob, false, t.TempDir())
	if verdict, detail := replay(t, thunarJob, setting{size: laptop, scaled: true, dark: true, other: true, moved: true}, script); verdict != correct {
		t.Errorf("%s: %s", verdict, detail)
	}
}

// TestReplays is the suite of `make test-replay`. REINS_REPLAYS says in how many of the settings each job is
// replayed, and REINS_SCRIPTS may name a folder that keeps the recordings from one run to the next.
// REINS_STEP_TIMES=1 logs the time of each step.
func TestReplays(t *testing.T) {
	count, _ := strconv.Atoi(os.Getenv("REINS_REPLAYS"))
	if count == 0 {
		t.Skip("make test-replay runs it")
	}
	dir := os.Getenv("REINS_SCRIPTS")
	if dir == "" {
		dir = t.TempDir()
	}
	counts := &tally{counts: map[[2]string]int{}}
	t.Cleanup(func() { counts.report(t) })
	for _, j := range jobs {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			scripts := []string{recorded(t, j, false, dir), recorded(t, j, true, dir)}
			for i, s := range settings[:min(count, len(settings))] {
				// Pairs take turns, so that either recording meets either profile.
				t.Run(s.String(), func(t *testing.T) {
					t.Parallel()
					script := scripts[i/2%2]
					verdict, detail := replay(t, j, s, script)
					counts.add(j.name, verdict)
					t.Logf("%s, from %s: %s %s", s, filepath.Base(script), verdict, detail)
				})
			}
		})
	}
}

// tally counts the replays by job and verdict.
type tally struct {
	mu     sync.Mutex
	counts map[[2]string]int
}

func (c *tally) add(job, verdict string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[[2]string{job, verdict}]++
	c.counts[[2]string{"All", verdict}]++
}

// report logs the table, and fails the test below 95% correct or at one wrong result.
func (c *tally) report(t *testing.T) {
	row := func(name string) string {
		return fmt.Sprintf("| %s | %d | %d | %d |\n", name, c.counts[[2]string{name, correct}], c.counts[[2]string{name, stopped}], c.counts[[2]string{name, wrong}])
	}
	table := "\n| Chore | Correct | Stopped | Wrong but Completed |\n|---|---|---|---|\n"
	for _, j := range jobs {
		table += row(j.name)
	}
	t.Log(table + row("All"))
	if c.counts[[2]string{"All", wrong}] > 0 || 19*c.counts[[2]string{"All", stopped}] > c.counts[[2]string{"All", correct}] {
		t.Error("the target is at least 95% correct, and no wrong result called Completed")
	}
}
