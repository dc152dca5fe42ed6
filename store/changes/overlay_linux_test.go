package changes

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// The test binary also plays the parts that need a process of their own.
const (
	mountVariable  = "REINS_TEST_MOUNT"  // the layers to mount, before it becomes the program in its arguments
	mutateVariable = "REINS_TEST_MUTATE" // the seed of random operations in its folder
	killVariable   = "REINS_TEST_KILL"   // the effect on the disk at which a keep or an undo is killed
)

func TestMain(m *testing.M) {
	var err error
	switch {
	case os.Getenv(mountVariable) != "":
		err = mountAndExec(os.Getenv(mountVariable), os.Args[1:])
	case os.Getenv(mutateVariable) != "":
		err = mutateAsTold(os.Getenv(mutateVariable))
	case os.Getenv(killVariable) != "":
		err = workUntilKilled(os.Getenv(killVariable), os.Args[1], os.Args[2])
	case os.Getuid() == 0:
		// Root passes every check of a mode. In a user namespace under another ID, it has only an owner's rights.
		tests := inUserNamespace(exec.Command(os.Args[0], os.Args[1:]...), 1000, 1000)
		tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
		err = tests.Run()
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func inUserNamespace(cmd *exec.Cmd, user, group int) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: group, HostID: os.Getgid(), Size: 1}},
	}
	return cmd
}

func mountAndExec(layersAsJSON string, program []string) error {
	var layers []Layer
	if err := json.Unmarshal([]byte(layersAsJSON), &layers); err != nil {
		return err
	}
	for _, l := range layers {
		if err := unix.Mount("overlay", l.Folder, "overlay", 0, fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr,volatile", l.Folder, l.Upper, l.Work)); err != nil {
			return fmt.Errorf("mount an overlay: %w", err)
		}
		// Without volatile, each unmount would wait for all that the disk has to write. This mark of it would refuse the next mount.
		if err := os.RemoveAll(filepath.Join(l.Work, "work", "incompat")); err != nil {
			return err
		}
	}
	runtime.LockOSThread() // capabilities are a thread's
	path, err := exec.LookPath(program[0])
	if err := errors.Join(err, os.Chdir(layers[0].Folder), os.Unsetenv(mountVariable), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)); err != nil {
		return err
	}
	return syscall.Exec(path, program, os.Environ())
}

const taskID = "t1"

// bench is a store and one real folder.
type bench struct {
	*Store
	t            testing.TB
	home, folder string
}

func tempDir(t testing.TB, parent string) string {
	dir, err := os.MkdirTemp(parent, "reins-changes-")
	must(t, err)
	t.Cleanup(func() { must(t, removeTree(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)
	return dir
}

// newBench makes the folder's content with a shell script.
func newBench(t testing.TB, script string) *bench {
	b := &bench{t: t, home: tempDir(t, ""), folder: tempDir(t, "")}
	b.restart(Options{})
	b.person(script)
	return b
}

// restart forgets all that is not on the disk, as a new daemon would.
func (b *bench) restart(options Options) {
	options.Save = func(path string, data []byte) error { return os.WriteFile(path, data, 0o666) }
	b.Store = Open(b.home, options)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) output(cmd *exec.Cmd) string {
	b.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func shell(script string) []string { return []string{"sh", "-ec", "umask 022; " + script} }

// person runs a script in the real folder.
func (b *bench) person(script string) string {
	b.t.Helper()
	cmd := exec.Command("sh", shell(script)[1:]...)
	cmd.Dir = b.folder
	return b.output(cmd)
}

func (b *bench) begin() *Draft {
	b.t.Helper()
	draft, err := b.Begin(taskID, []string{b.folder})
	must(b.t, err)
	return draft
}

// inside runs a program in a real overlay of the draft's layers.
func (b *bench) inside(draft *Draft, program []string, env ...string) string {
	b.t.Helper()
	layers, err := json.Marshal(draft.Layers)
	must(b.t, err)
	cmd := inUserNamespace(exec.Command(os.Args[0], program...), os.Getuid(), os.Getgid())
	cmd.SysProcAttr.Unshareflags = unix.CLONE_NEWNS
	cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_FSETID}
	cmd.Env = slices.Concat(os.Environ(), env, []string{mountVariable + "=" + string(layers)})
	return b.output(cmd)
}

// run is a whole run of the task, with a script as its work.
func (b *bench) run(script string) string {
	b.t.Helper()
	draft := b.begin()
	out := b.inside(draft, shell(script))
	must(b.t, draft.End())
	return out
}

func (b *bench) short(path string) string { return strings.TrimPrefix(path, b.folder+"/") }

// expectWaiting compares the list, with a line for each change, and "!" after one that is a conflict.
func (b *bench) expectWaiting(want ...string) {
	b.t.Helper()
	review, err := b.Review(taskID)
	must(b.t, err)
	var got []string
	for _, change := range review.Changes {
		line := string(change.Kind) + " " + strings.TrimSpace(b.short(change.From)+" "+b.short(change.Path))
		if change.Conflict != "" {
			line += "!"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		b.t.Fatalf("waiting: %q, want %q\n%+v", got, want, review.Changes)
	}
	if !review.Live && b.Waiting(taskID) != len(want) {
		b.t.Fatalf("the summary counts %d changes, want %d", b.Waiting(taskID), len(want))
	}
}

func (b *bench) expectConflicts(report Report, err error, want ...string) Report {
	b.t.Helper()
	must(b.t, err)
	var got []string
	for _, conflict := range report.Conflicts {
		got = append(got, b.short(conflict.Path))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		b.t.Fatalf("conflicts: %+v, want %q", report.Conflicts, want)
	}
	return report
}

// keep keeps everything, and expects conflicts at exactly the given paths. So does undo.
func (b *bench) keep(conflicts ...string) Report {
	b.t.Helper()
	report, err := b.Keep(taskID, nil)
	return b.expectConflicts(report, err, conflicts...)
}

func (b *bench) undo(conflicts ...string) {
	b.t.Helper()
	report, err := b.Undo(taskID)
	b.expectConflicts(report, err, conflicts...)
}

func (b *bench) keepOnly(paths ...string) {
	b.t.Helper()
	for at, path := range paths {
		paths[at] = filepath.Join(b.folder, path)
	}
	report, err := b.Keep(taskID, paths)
	b.expectConflicts(report, err)
}

// expectOutput runs a script in the real folder, and compares the words that it prints.
func (b *bench) expectOutput(script, want string) {
	b.t.Helper()
	if got := strings.Join(strings.Fields(b.person(script)), " "); got != want {
		b.t.Fatalf("%s: %q, want %q", script, got, want)
	}
}

// tree has the mode and the content of each path.
type tree map[string]string

// treeOf opens up what it cannot read, for as long as it reads it.
func treeOf(t testing.TB, folder string) tree {
	found := tree{}
	var read func(path string)
	read = func(path string) {
		full := filepath.Join(folder, path)
		info, err := os.Lstat(full)
		must(t, err)
		found[path] = info.Mode().String() + " "
		if info.IsDir() && info.Mode()&0o500 != 0o500 || info.Mode().IsRegular() && info.Mode()&0o400 == 0 {
			must(t, os.Chmod(full, 0o700))
			defer func() { must(t, os.Chmod(full, info.Mode())) }()
		}
		switch info.Mode().Type() {
		case fs.ModeDir:
			entries, err := os.ReadDir(full)
			must(t, err)
			for _, entry := range entries {
				read(filepath.Join(path, entry.Name()))
			}
		case fs.ModeSymlink:
			target, err := os.Readlink(full)
			must(t, err)
			found[path] += target
		case 0:
			data, err := os.ReadFile(full)
			must(t, err)
			found[path] += string(data)
		}
	}
	read(".")
	return found
}

func (b *bench) expectTree(when string, want tree) {
	b.t.Helper()
	got := treeOf(b.t, b.folder)
	both := maps.Clone(got)
	maps.Copy(both, want)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if got[path] != want[path] {
			b.t.Errorf("%s, %q is %q, want %q", when, path, got[path], want[path])
		}
	}
	if b.t.Failed() {
		b.t.FailNow()
	}
}

// timesToRun is how many seeds a test tries. A variable raises it for a long run.
func timesToRun(variable string, usual int) int {
	if times, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return times
	}
	return usual
}

// BenchmarkReviewAndKeep has the same ten changes in a small folder and in a large one.
func BenchmarkReviewAndKeep(b *testing.B) {
	for _, files := range []int{10, 100_000} {
		bench := newBench(b, fmt.Sprintf("seq %d | xargs touch", files))
		const work = "for n in 1 2 3 4 5 6 7 8 9 10; do echo more >> $n; done"
		b.Run(fmt.Sprint("begin/", files), func(b *testing.B) {
			for b.Loop() {
				draft := bench.begin()
				b.StopTimer()
				must(b, draft.End())
				b.StartTimer()
			}
		})
		b.Run(fmt.Sprint("review/", files), func(b *testing.B) {
			bench.run(work)
			for b.Loop() {
				_, err := bench.Review(taskID)
				must(b, err)
			}
		})
		b.Run(fmt.Sprint("keep/", files), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				bench.run(work)
				b.StartTimer()
				if report := bench.keep(); report.Done != 10 {
					b.Fatalf("kept %d changes", report.Done)
				}
			}
		})
	}
}
