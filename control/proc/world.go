package proc

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"reins/control/userpath"
)

// dialWait bounds a connection to a server on this machine.
const dialWait = 3 * time.Second

// World is where a run's programs run and its files are: this machine as it is (Host), or a sandbox.
// Code that acts for a run reaches files, sockets and programs through it, as a path means another file in each.
type World interface {
	Files
	// Start starts a command that has not been started. Only Child calls it.
	Start(cmd *exec.Cmd) (Running, error)
	// LookPath returns the file of a program that is to start in dir, or why it cannot be run.
	LookPath(program, dir string) (string, error)
	// Executable is a path that runs reins.
	Executable() string
	// Dial connects to a server in this world, and Listen opens a TCP port on its loopback address.
	Dial(network, address string) (net.Conn, error)
	Listen() (net.Listener, error)
	// HostPID turns the process ID that a program knows into the one that reins knows. It is 0 if there is no such process.
	HostPID(pid int) int
	// ParentPID is the parent of every process that Start has started.
	ParentPID() int
}

// Files are a world's files, by their full paths. Methods that package os also has do the same as there.
type Files interface {
	// Real is userpath.Real, with the links of this world.
	Real(dir, path string) string
	TempDir() string
	OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error)
	ReadFile(path string) ([]byte, error)
	WriteFile(path string, data []byte, mode fs.FileMode) error
	ReadDir(path string) ([]fs.DirEntry, error)
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	Mkdir(path string, mode fs.FileMode) error
	MkdirAll(path string, mode fs.FileMode) error
	Rename(from, to string) error
	Symlink(target, path string) error
	Remove(path string) error
	RemoveAll(path string) error
}

// Running is a process that a World has started.
type Running interface {
	// PID is the ID that reins knows it by. It is 0 if the process ended before a sandbox could tell.
	PID() int
	// Wait returns the exit code, or -1 after a signal, once all output has been copied. The error is nil only for code 0.
	Wait() (code int, err error)
}

// MkdirTemp makes a folder with a new name in parent, or in the world's temporary folder if that is "".
func MkdirTemp(files Files, parent, prefix string) (string, error) {
	path := filepath.Join(cmp.Or(parent, files.TempDir()), prefix+strings.ToLower(rand.Text()[:10]))
	return path, files.Mkdir(path, 0o700)
}

// Host is this machine, with all that its user can reach.
var Host World = host{}

type host struct{}

func (host) Start(cmd *exec.Cmd) (Running, error) { return hostProcess{cmd}, cmd.Start() }

func (host) LookPath(program, dir string) (string, error) {
	lookup := exec.Command(program)
	path := lookup.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if _, err := exec.LookPath(path); err != nil {
		return "", cmp.Or(lookup.Err, err)
	}
	return path, nil
}

func (host) Dial(network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialWait}).Dial(network, address)
}

func (host) Listen() (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
}

func (host) Executable() string                           { return Executable() }
func (host) HostPID(pid int) int                          { return pid }
func (host) ParentPID() int                               { return os.Getpid() }
func (host) Real(dir, path string) string                 { return userpath.Real(dir, path) }
func (host) TempDir() string                              { return os.TempDir() }
func (host) ReadFile(path string) ([]byte, error)         { return os.ReadFile(path) }
func (host) ReadDir(path string) ([]fs.DirEntry, error)   { return os.ReadDir(path) }
func (host) Stat(path string) (fs.FileInfo, error)        { return os.Stat(path) }
func (host) Lstat(path string) (fs.FileInfo, error)       { return os.Lstat(path) }
func (host) Mkdir(path string, mode fs.FileMode) error    { return os.Mkdir(path, mode) }
func (host) MkdirAll(path string, mode fs.FileMode) error { return os.MkdirAll(path, mode) }
func (host) Rename(from, to string) error                 { return os.Rename(from, to) }
func (host) Symlink(target, path string) error            { return os.Symlink(target, path) }
func (host) Remove(path string) error                     { return os.Remove(path) }
func (host) RemoveAll(path string) error                  { return os.RemoveAll(path) }

func (host) OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, mode)
}

func (host) WriteFile(path string, data []byte, mode fs.FileMode) error {
	return os.WriteFile(path, data, mode)
}

type hostProcess struct{ cmd *exec.Cmd }

func (p hostProcess) PID() int { return p.cmd.Process.Pid }

func (p hostProcess) Wait() (int, error) {
	err := p.cmd.Wait()
	return p.cmd.ProcessState.ExitCode(), err
}
