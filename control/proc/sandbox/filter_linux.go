package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The places of some fields in the kernel's struct seccomp_data.
const (
	callNumberAt    = 0
	architectureAt  = 4
	firstArgumentAt = 16
)

// x32Calls is the bit that marks the calls of another ABI, which have other numbers.
const x32Calls = 0x40000000

// missingCalls reach past namespaces. The kernel's keyrings belong to the user and to the login,
// and io_uring could make the sockets that the filter refuses.
var missingCalls = []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP}

// filterThisThread limits the system calls of the calling thread and of its children. The renamer
// is nil if the kernel cannot hand renames over safely, as before Linux 5.19.
func filterThisThread() (*renamer, error) {
	if architecture == 0 {
		return nil, fmt.Errorf("a sandbox needs an amd64 or arm64 processor, and this is %s", runtime.GOARCH)
	}
	// Without the second flag a signal could restart a rename that has already been done.
	listener, err := install(filter(unix.SECCOMP_RET_USER_NOTIF), unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EBUSY) { // EBUSY: a container's manager listens already
		_, err = install(filter(unix.SECCOMP_RET_ALLOW), 0)
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	return &renamer{listener: listener}, nil
}

func install(program []unix.SockFilter, flags uintptr) (listener int, err error) {
	whole := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole)))
	if errno != 0 {
		return 0, fmt.Errorf("a sandbox needs a kernel with seccomp: %w", errno)
	}
	return int(fd), nil
}

// filter returns the BPF program. onRename is what it does with the calls that rename.
func filter(onRename uint32) []unix.SockFilter {
	const missing = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	decide := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	// nextIf and nextUnless run the next instruction only if what was loaded is, or is not, the value.
	nextIf := func(value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: 1}
	}
	nextUnless := func(value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: 1}
	}
	program := []unix.SockFilter{
		load(architectureAt), nextUnless(architecture), decide(missing),
		load(callNumberAt), {Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: x32Calls, Jf: 1}, decide(missing),
	}
	for _, call := range missingCalls {
		program = append(program, nextIf(call), decide(missing))
	}
	for _, call := range slices.Sorted(maps.Keys(renameCalls)) {
		program = append(program, nextIf(call), decide(onRename))
	}
	// Programs that run as root, such as xterm, give up if they cannot set their groups. They keep those that they have.
	if os.Getuid() == 0 {
		program = append(program, nextIf(unix.SYS_SETGROUPS), decide(unix.SECCOMP_RET_ERRNO))
	}
	// A vsock leads to the host of a virtual machine, whatever the network namespace.
	return append(program,
		nextUnless(unix.SYS_SOCKET), decide(unix.SECCOMP_RET_ALLOW),
		load(firstArgumentAt), nextIf(unix.AF_VSOCK), decide(unix.SECCOMP_RET_ERRNO|uint32(unix.EAFNOSUPPORT)),
		decide(unix.SECCOMP_RET_ALLOW),
	)
}
