package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

var errEnded = errors.New("the sandbox has ended")

// answer is what init has replied. Its channel stays open for a second reply.
type answer struct {
	reply
	channel *channel
	files   []*os.File
}

func (a answer) close() {
	closeAll(a.files)
	_ = a.channel.Close()
}

// ask puts a request to init. Unless it fails, the caller must close the answer.
func (s *Sandbox) ask(asked request, files ...*os.File) (answer, error) {
	c, theirs, err := newChannel()
	if err != nil {
		return answer{}, err
	}
	got := answer{channel: c}
	err = errors.Join(s.control.sendFiles(append([]*os.File{theirs}, files...)...), theirs.Close())
	if err == nil {
		err = c.encoder.Encode(asked)
	}
	if err == nil {
		got.files, err = c.receiveFiles()
	}
	switch {
	case err != nil || c.decoder.Decode(&got.reply) != nil:
		err = errEnded
	case got.Failure != "":
		err = errors.New(got.Failure)
	default:
		return got, nil
	}
	got.close()
	return answer{}, err
}

func (s *Sandbox) askForPath(asked request) (string, error) {
	got, err := s.ask(asked)
	if err != nil {
		return "", err
	}
	got.close()
	return got.Path, nil
}

// askForFile hands the descriptor in the answer to use, and closes it after.
func askForFile[T any](s *Sandbox, asked request, use func(*os.File) (T, error)) (result T, err error) {
	got, err := s.ask(asked)
	if err != nil {
		return result, err
	}
	defer got.close()
	if len(got.files) != 1 {
		return result, errNoAnswer
	}
	return use(got.files[0])
}

// LookPath looks in the sandbox, along the PATH that the daemon has.
func (s *Sandbox) LookPath(program, dir string) (string, error) {
	return s.askForPath(request{Op: opLookPath, Name: program, Dir: dir})
}

// Real follows links as a program in the sandbox would.
func (s *Sandbox) Real(dir, path string) string {
	found, err := s.askForPath(request{Op: opReal, Name: path, Dir: dir})
	if err != nil {
		return filepath.Join(dir, path) // the sandbox has ended, so any use of it fails
	}
	return filepath.Join("/", found)
}

// Dial connects to a server in the sandbox.
func (s *Sandbox) Dial(network, address string) (net.Conn, error) {
	return askForFile(s, request{Op: opDial, Network: network, Name: address}, net.FileConn)
}

// Listen opens a port that only the sandbox's programs can reach.
func (s *Sandbox) Listen() (net.Listener, error) {
	return askForFile(s, request{Op: opListen}, net.FileListener)
}

// SocketDiagnostics returns a netlink socket that tells of the sandbox's sockets. The caller must close it.
func (s *Sandbox) SocketDiagnostics() (*os.File, error) {
	return askForFile(s, request{Op: opDiagnose}, func(socket *os.File) (*os.File, error) {
		fd, err := unix.FcntlInt(socket.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		return os.NewFile(uintptr(fd), "diagnostics"), err
	})
}

// HostPID returns 0 for a process that has ended.
func (s *Sandbox) HostPID(pid int) int {
	if pid <= 0 {
		return 0
	}
	if known, found := s.hostPIDs.Load(pid); found {
		return known.(int)
	}
	outside, _ := askForFile(s, request{Op: opFindProcess, PID: pid}, func(process *os.File) (int, error) { return pidOf(process), nil })
	if outside != 0 {
		s.hostPIDs.Store(pid, outside)
	}
	return outside
}

var pidLine = regexp.MustCompile(`(?m)^Pid:\s+(\d+)`)

// pidOf has the kernel say which process a descriptor stands for, so that the sandbox cannot name one outside. It is 0 once that has ended.
func pidOf(process *os.File) int {
	info, _ := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", process.Fd())) // then there is no such line
	found := pidLine.FindSubmatch(info)
	if found == nil {
		return 0
	}
	pid, _ := strconv.Atoi(string(found[1])) // it is all digits
	return pid
}

// ParentPID is init's.
func (s *Sandbox) ParentPID() int { return s.pid }

// Executable is where the sandbox shows reins's program.
func (*Sandbox) Executable() string { return executable }
