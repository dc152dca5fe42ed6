//go:build servers && linux

package servers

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

// isolated is set for the copy of the tests that runs in a network of its own.
const isolated = "REINS_TEST_ISOLATED"

// TestMain gives the servers a network that has only loopback, so that neither can fetch or report anything.
func TestMain(m *testing.M) {
	if os.Getenv(isolated) == "" {
		os.Exit(runIsolated())
	}
	if err := raiseLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, "bring up loopback:", err)
		os.Exit(1)
	}
	os.Exit(rig.Main(m))
}

func runIsolated() int {
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env, tests.Stdout, tests.Stderr = append(os.Environ(), isolated+"=1"), os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNET, AmbientCaps: []uintptr{unix.CAP_NET_ADMIN}, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
	}
	err := tests.Run()
	if err == nil {
		return 0
	}
	if !errors.As(err, new(*exec.ExitError)) {
		fmt.Fprintln(os.Stderr, "these tests need user and network namespaces, which this system does not allow:", err)
	}
	return 1
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
