//go:build clients

// Package clients tests reins under real MCP clients, with a stand-in for the model behind each.
package clients

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"reins/cmd/reins/e2e/rig"
)

// isolatedVariable is set once the tests run in their own namespaces.
const isolatedVariable = "REINS_TEST_ISOLATED"

// TestMain runs the tests where loopback is the only network, so that no client can reach its vendor.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) == "" {
		os.Exit(runIsolated())
	}
	if err := furnishNamespaces(); err != nil {
		fmt.Fprintln(os.Stderr, "set up the tests' namespaces:", err)
		os.Exit(1)
	}
	os.Exit(rig.Main(m))
}

func runIsolated() int {
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env, tests.Stdout, tests.Stderr = append(os.Environ(), isolatedVariable+"=1"), os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Unshareflags: syscall.CLONE_NEWNS}
	if os.Getuid() != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := tests.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "the tests, in a network namespace of their own:", err)
		return 1
	}
	return 0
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
