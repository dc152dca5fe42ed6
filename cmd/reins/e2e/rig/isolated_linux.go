package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// isolatedVariable is set once the tests run in their own namespaces.
const isolatedVariable = "REINS_TEST_ISOLATED"

// MainIsolated is Main where loopback is the only network, so that no program under test can reach its vendor.
func MainIsolated(m *testing.M) int {
	if os.Getenv(isolatedVariable) == "" {
		return runIsolated()
	}
	if err := furnishNamespaces(); err != nil {
		fmt.Fprintln(os.Stderr, "set up the tests' namespaces:", err)
		return 1
	}
	return Main(m)
}

// ownNetwork starts a process in a network that leads nowhere.
func ownNetwork() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
	}
}

func runIsolated() int {
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env, tests.Stdout, tests.Stderr = append(os.Environ(), isolatedVariable+"=1"), os.Stdout, os.Stderr
	tests.SysProcAttr = ownNetwork()
	tests.SysProcAttr.Unshareflags, tests.SysProcAttr.AmbientCaps = unix.CLONE_NEWNS, []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	err := tests.Run()
	if err == nil {
		return 0
	}
	if !errors.As(err, new(*exec.ExitError)) {
		fmt.Fprintln(os.Stderr, "these tests need user, mount and network namespaces, which this system does not allow:", err)
	}
	return 1
}

func furnishNamespaces() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	// From here Xvfb cannot see which display numbers are in use, and would replace the developer's socket with its own.
	const sockets = "/tmp/.X11-unix"
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback), os.MkdirAll(sockets, 0o777), unix.Mount("tmpfs", sockets, "tmpfs", 0, "mode=1777"))
}
