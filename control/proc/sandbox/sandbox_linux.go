package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"reins/control/proc"
	"reins/control/userpath"
)

// Sandbox is a running sandbox, and a proc.World.
type Sandbox struct {
	files
	environ []string
	layout  layout
	home    string
	control *channel
	// process is init's descriptor, and pid its ID outside.
	process *os.File
	pid     int
	// mounts keeps the mount namespace for as long as it is open.
	mounts *os.File
	ended  chan struct{}
	// hostPIDs remembers the answers of HostPID. A new namespace does not use an ID again for a long time.
	hostPIDs sync.Map
	closing  sync.Once
}

var _ proc.World = (*Sandbox)(nil)

// Start returns once programs can be started in the sandbox. The caller must call Close. Its errors name the cure.
func Start(ctx context.Context, spec Spec) (*Sandbox, error) {
	self, err := os.Executable()
	if err != nil || self != proc.Executable() {
		return nil, errors.New("reins's program has been removed since the daemon started, and a sandbox needs it: run `reins quit`, and try again")
	}
	mounts, err := newLayout(spec, userpath.Real("", self))
	if err != nil {
		return nil, err
	}
	helper, err := stagingCommand(self, spec, mounts)
	if err != nil {
		return nil, err
	}
	control, controlEnd, err := newChannel()
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	helper.Stderr, helper.ExtraFiles = &complaints, []*os.File{controlEnd}
	if err := errors.Join(helper.Start(), controlEnd.Close()); err != nil {
		_ = control.Close()
		return nil, kernelSettings(readSetting).explainDenial(err)
	}
	s := &Sandbox{environ: helper.Env, layout: mounts, home: spec.Home, control: control, ended: make(chan struct{})}
	go func() {
		_ = helper.Wait() // it has said why, if it failed
		close(s.ended)
	}()
	// Init ends when it finds the socket closed, and has started nothing by then.
	stopWatching := context.AfterFunc(ctx, func() { _ = control.Close() })
	err = s.awaitGreeting()
	stopWatching()
	if err == nil {
		return s, nil
	}
	_ = control.Close()
	select {
	case <-s.ended:
		return nil, startFailure(strings.TrimSpace(complaints.String()), err)
	case <-ctx.Done():
	}
	// The helpers still hold the overlays. The wait has a limit, as they may hang on a folder that does not answer.
	select {
	case <-s.ended:
	case <-time.After(helpersEndWait):
	}
	return nil, fmt.Errorf("%w while the sandbox was starting", context.Cause(ctx))
}

const helpersEndWait = 500 * time.Millisecond

func stagingCommand(self string, spec Spec, mounts layout) (*exec.Cmd, error) {
	bubblewrap, err := findBubblewrap()
	if err != nil {
		return nil, err
	}
	job := staging{Layout: mounts, Command: append([]string{bubblewrap}, mounts.arguments(os.Getuid(), os.Getgid())...)}
	for _, layer := range spec.Layers {
		job.Layers = append(job.Layers, Layer{Folder: layer.Folder, Upper: userpath.Real("", layer.Upper), Work: userpath.Real("", layer.Work)})
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(job); err != nil {
		return nil, err
	}
	helper := exec.Command(self, stagingArg)
	helper.Env, helper.Dir, helper.Stdin = spec.environ(), "/", &input
	// As root of its own namespace the helper may mount. Bubblewrap maps the user back, and drops every capability.
	helper.SysProcAttr = &syscall.SysProcAttr{
		Setsid: true, Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	return helper, nil
}

// startFailure words what the helpers have said. Our own messages name their cure already.
func startFailure(said string, cause error) error {
	switch {
	case said == "":
		return fmt.Errorf("the sandbox ended as it started (%w): check that `bwrap --version` gives 0.8 or later", cause)
	case strings.HasPrefix(said, "bwrap: ") && slices.ContainsFunc([]string{"namespace", "not permitted", "Permission denied"}, func(sign string) bool { return strings.Contains(said, sign) }):
		return kernelSettings(readSetting).explainDenial(errors.New(said))
	case strings.HasPrefix(said, "bwrap: "):
		return fmt.Errorf("the sandbox did not start: %.500s", said)
	}
	return fmt.Errorf("%.1000s", said)
}

func (s *Sandbox) awaitGreeting() error {
	given, err := s.control.receiveFiles()
	if err != nil || len(given) != 3 {
		closeAll(given)
		return errors.Join(err, errNoAnswer)
	}
	defer given[1].Close()
	root, err := os.OpenRoot(fmt.Sprint("/proc/self/fd/", given[1].Fd()))
	if err != nil {
		closeAll(given)
		return err
	}
	s.process, s.pid, s.mounts = given[0], pidOf(given[0]), given[2]
	s.files = files{root: root, real: s.Real}
	return nil
}

var errNoAnswer = errors.New("it gave no answer")

// Environ is the environment of a program in the sandbox.
func (s *Sandbox) Environ() []string { return slices.Clone(s.environ) }

// Ended is closed once no process of the sandbox is left.
func (s *Sandbox) Ended() <-chan struct{} { return s.ended }

// Close kills all that runs in the sandbox, and waits until it is gone.
func (s *Sandbox) Close() {
	s.closing.Do(func() {
		_ = unix.PidfdSendSignal(int(s.process.Fd()), unix.SIGKILL, nil, 0) // it may have ended
		_, _ = s.control.Close(), s.process.Close()
		<-s.ended
		_ = s.root.Close()
		// The kernel writes a whole file system to its disk when it unmounts an overlay on it, which can take seconds.
		go func() { _ = s.mounts.Close() }()
	})
}
