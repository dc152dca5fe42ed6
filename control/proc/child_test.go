//go:build unix

package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func newTree(t *testing.T) *Tree {
	t.Helper()
	watchdog, err := NewWatchdog(func() Child { return Child{Program: "cat"} })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(watchdog.Close)
	tree, err := watchdog.NewTree()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.End)
	return tree
}

func mustStart(t *testing.T, child Child) *Process {
	t.Helper()
	process, err := child.Start()
	if err != nil {
		t.Fatal(err)
	}
	return process
}

func TestAChildInheritsNoEnvironment(t *testing.T) {
	t.Setenv("SOME_API_KEY", "secret")
	env, err := exec.LookPath("env")
	if err != nil {
		t.Fatal(err)
	}
	tree := newTree(t)
	for _, c := range []struct {
		child Child
		want  string
	}{
		{Child{}, ""},
		{Child{Env: []string{"A=1"}}, "A=1\n"},
		{Child{Env: []string{"A=1"}, Tree: tree}, "A=1\n" + tree.Mark() + "\n"},
	} {
		var output strings.Builder
		c.child.Program, c.child.Stdout = env, &output
		<-mustStart(t, c.child).Reaped
		if output.String() != c.want {
			t.Errorf("the environment is %q, want %q", output.String(), c.want)
		}
	}
}

func TestAChildLeadsItsOwnSessionAndIsReaped(t *testing.T) {
	input, inputEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	process := mustStart(t, Child{Program: "cat", Stdin: input})
	pid := process.cmd.Process.Pid
	if session, err := unix.Getsid(pid); err != nil || session != pid {
		t.Errorf("process %d is in session %d: %v", pid, session, err)
	}
	inputEnd.Close()
	if err := process.Wait(); err != nil {
		t.Error(err)
	}
	if err := unix.Kill(pid, 0); !errors.Is(err, unix.ESRCH) {
		t.Errorf("the process is still there: %v", err)
	}
}

func TestExitCodes(t *testing.T) {
	tree := newTree(t)
	for _, c := range []struct {
		command string
		tree    *Tree
		want    int
	}{
		{"exit 3", nil, 3},
		{"exit 3", tree, 3},
		{"kill -9 $$", nil, -1},
		{"kill -9 $$", tree, 137},
	} {
		if code := <-mustStart(t, Child{Program: "/bin/sh", Args: []string{"-c", c.command}, Tree: c.tree}).Exited; code != c.want {
			t.Errorf("%q, in a tree %t: exit code %d, want %d", c.command, c.tree != nil, code, c.want)
		}
	}
}

func TestATreeOutlastsItsProgramWhileAnOrphanRuns(t *testing.T) {
	output, outputEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	defer outputEnd.Close()
	ended := make(chan struct{})
	process := mustStart(t, Child{
		Program: "/bin/sh", Args: []string{"-c", "sleep 60 & echo $!"}, Env: os.Environ(), Stdout: outputEnd,
		Tree: newTree(t), OnTreeEnd: func() { close(ended) },
	})
	<-process.Exited
	line := make([]byte, 20)
	n, _ := output.Read(line)
	orphan, err := strconv.Atoi(strings.TrimSpace(string(line[:n])))
	if err != nil {
		t.Fatal(err)
	}
	select {
	case <-ended:
		t.Fatal("the tree's end was reported too early")
	default:
	}
	if err := unix.Kill(orphan, unix.SIGKILL); err != nil {
		t.Fatal(err)
	}
	<-ended
}

func TestAMissingProgram(t *testing.T) {
	tree := newTree(t)
	byName, byPath := Child{Program: "no-such-program", Tree: tree}, Child{Program: "./none", Dir: t.TempDir(), Tree: tree}
	if code := <-mustStart(t, byName).Exited; code != notStarted {
		t.Errorf("exit code %d", code)
	}
	if _, err := byName.Launch(); !errors.Is(err, exec.ErrNotFound) || !byName.NotInstalled() {
		t.Errorf("by name: %v", err)
	}
	if _, err := byPath.Launch(); !errors.Is(err, fs.ErrNotExist) || byPath.NotInstalled() {
		t.Errorf("by path: %v", err)
	}
}
