package sandbox

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"reins/control/proc"
)

// The arguments that make this program a sandbox's helper.
const (
	stagingArg = "sandbox-mounts"
	initArg    = "sandbox-init"
)

// controlFD is the socket over which the daemon opens channels. Both helpers inherit it.
const controlFD = 3

// init does not return in a process that was started to make a sandbox. Like a tree's root, that begins before most packages are initialised.
func init() {
	if len(os.Args) != 2 || os.Args[1] != stagingArg && os.Args[1] != initArg {
		return
	}
	helper := beInit
	if os.Args[1] == stagingArg {
		helper = beStagingHelper
	}
	if err := helper(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// initProcess is the sandbox's first process.
type initProcess struct {
	// forks are run on the one thread that has the filter of system calls, which its children inherit.
	forks chan func()

	// mu is held from a fork until its child is noted, so that the child cannot be reaped before.
	mu    sync.Mutex
	exits map[int]chan<- int // by process ID
}

// beInit returns when the daemon has gone.
func beInit() error {
	// Whatever the daemon has inherited from its own parent must get no further.
	if err := unix.CloseRange(controlFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return err
	}
	control, err := openChannel(os.NewFile(controlFD, "control"), 0)
	if err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1)) // no signal from inside may end the sandbox, and ignoring them would be inherited
	p := &initProcess{forks: make(chan func()), exits: map[int]chan<- int{}}
	p.reapFromNowOn()
	if err := p.startForkingThread(); err != nil {
		return err
	}
	if err := greet(control); err != nil {
		return err
	}
	for {
		files, err := control.receiveFiles()
		if errors.Is(err, io.EOF) || errors.Is(err, unix.ECONNRESET) {
			return nil
		}
		if err != nil {
			return err
		}
		if len(files) > 0 {
			go p.serve(files[0], files[1:])
		}
	}
}

// greet gives the daemon this process, the root folder and the mount namespace.
func greet(control *channel) error {
	self, selfErr := openProcess(os.Getpid())
	root, rootErr := os.Open("/")
	mounts, mountsErr := os.Open("/proc/self/ns/mnt")
	// From here on no program in the sandbox can read this one's memory, or take its descriptors.
	if err := errors.Join(selfErr, rootErr, mountsErr, unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
		return err
	}
	defer closeAll([]*os.File{self, root, mounts})
	return control.sendFiles(self, root, mounts)
}

func openProcess(pid int) (*os.File, error) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "process"), nil
}

func (p *initProcess) startForkingThread() error {
	ready := make(chan error)
	go func() {
		runtime.LockOSThread()
		renames, err := filterThisThread()
		if renames != nil {
			go renames.serve()
		}
		ready <- err
		for fork := range p.forks {
			fork()
		}
	}()
	return <-ready
}

// reapFromNowOn reaps orphans too, which all fall to the first process.
func (p *initProcess) reapFromNowOn() {
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	go func() {
		for range ended {
			p.reap()
		}
	}()
}

func (p *initProcess) reap() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil) // it fails only if there is no child
		if pid <= 0 {
			return
		}
		if exit, awaited := p.exits[pid]; awaited {
			exit <- status.ExitStatus()
			delete(p.exits, pid)
		}
	}
}

// serve answers one request. If the channel fails, the daemon has lost interest.
func (p *initProcess) serve(socket *os.File, given []*os.File) {
	defer closeAll(given)
	c, err := openChannel(socket, math.MaxInt64)
	if err != nil {
		return
	}
	defer c.Close()
	var asked request
	if c.decoder.Decode(&asked) != nil {
		return
	}
	var answer reply
	var file *os.File
	exit := make(chan int, 1)
	switch asked.Op {
	case opStart:
		file, err = p.start(asked, given, exit)
		closeAll(given) // or the program's pipes would outlast it
	case opLookPath:
		answer.Path, err = proc.Host.LookPath(asked.Name, asked.Dir)
	case opReal:
		answer.Path = proc.Host.Real(asked.Dir, asked.Name)
	case opDial:
		file, err = fileOf(proc.Host.Dial(asked.Network, asked.Name))
	case opListen:
		file, err = fileOf(proc.Host.Listen())
	case opFindProcess:
		file, err = openProcess(asked.PID)
	case opDiagnose:
		file, err = openDiagnostics()
	}
	if c.answer(answer, file, err) == nil && asked.Op == opStart && err == nil {
		_ = c.encoder.Encode(reply{Code: <-exit})
	}
}

// answer closes the file, which may be nil.
func (c *channel) answer(answer reply, file *os.File, failure error) error {
	if failure != nil {
		answer.Failure = failure.Error()
	}
	var files []*os.File
	if file != nil {
		files = append(files, file)
	}
	defer closeAll(files)
	return errors.Join(c.sendFiles(files...), c.encoder.Encode(answer))
}

// start returns the new process's descriptor, from which the daemon reads the ID that it has outside.
func (p *initProcess) start(asked request, files []*os.File, exit chan<- int) (*os.File, error) {
	path, err := proc.Host.LookPath(asked.Args[0], asked.Dir)
	if err != nil {
		return nil, err
	}
	var process, pid int
	attributes := &syscall.ProcAttr{Dir: asked.Dir, Env: asked.Env, Sys: &syscall.SysProcAttr{Setsid: true, PidFD: &process}}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	forked := make(chan struct{})
	p.forks <- func() {
		pid, err = syscall.ForkExec(path, asked.Args, attributes)
		close(forked)
	}
	<-forked
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", path, err)
	}
	p.exits[pid] = exit
	return os.NewFile(uintptr(process), "process"), nil
}

// fileOf takes the descriptor out of a connection or a listener.
func fileOf(socket io.Closer, err error) (*os.File, error) {
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	holder, hasFile := socket.(interface{ File() (*os.File, error) })
	if !hasFile {
		return nil, net.ErrClosed
	}
	return holder.File()
}

func openDiagnostics() (*os.File, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "diagnostics"), nil
}
