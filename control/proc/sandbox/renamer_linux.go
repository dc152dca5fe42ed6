package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"
)

// renamer makes folders renamable. On an overlay that an ordinary user has mounted, the kernel refuses to rename
// a folder of the lower layer, with EXDEV. mv then copies, but file managers and most libraries give up.
// So the filter hands each rename to init first. This is no wall: init has no right that the caller lacks.
type renamer struct{ listener int }

// renameForm is how a system call that renames takes its arguments.
type renameForm int

const (
	twoPaths renameForm = iota
	withFolders
	withFlags
)

// notification and response are the kernel's struct seccomp_notif and struct seccomp_notif_resp.
type (
	notification struct {
		id                   uint64
		pid, _               uint32
		number, architecture uint32
		_                    uint64
		args                 [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

func (r *renamer) serve() {
	for {
		var call notification
		// It fails if a signal has come, to init or to the caller.
		if r.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)) {
			go r.answer(call)
		}
	}
}

func (r *renamer) control(request uintptr, argument unsafe.Pointer) (succeeded bool) {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(r.listener), request, uintptr(argument))
	return errno == 0
}

func (r *renamer) answer(call notification) {
	answer := response{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if from, to, flags, isFolder := call.folderRename(); isFolder {
		answer.flags = 0
		if err := renameFolder(from, to, flags); err != nil {
			errno := unix.EIO
			errors.As(err, &errno)
			answer.errno = -int32(errno)
		}
	}
	r.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) // it fails if the caller has been killed
}

// folderRename reads the call's arguments. isFolder is false for all that is better left to the kernel.
func (n notification) folderRename() (from, to string, flags uint, isFolder bool) {
	fromFolder, fromName, toFolder, toName := int32(n.args[0]), n.args[1], int32(n.args[2]), n.args[3]
	switch renameCalls[n.number] {
	case twoPaths:
		fromFolder, fromName, toFolder, toName = unix.AT_FDCWD, n.args[0], unix.AT_FDCWD, n.args[1]
	case withFlags:
		flags = uint(uint32(n.args[4]))
	case withFolders:
	}
	from = n.path(fromFolder, fromName)
	if info, err := os.Lstat(from); err != nil || !info.IsDir() || flags&^unix.RENAME_NOREPLACE != 0 {
		return "", "", 0, false
	}
	to = n.path(toFolder, toName)
	return from, to, flags, to != ""
}

// path returns a path by which init reaches the file that the caller names, or "" if the caller's memory is closed to it.
func (n notification) path(folder int32, address uint64) string {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", n.pid))
	if err != nil {
		return ""
	}
	defer memory.Close()
	text := make([]byte, unix.PathMax)
	size, _ := memory.ReadAt(text, int64(address)) // the caller's memory may end soon after the name
	name, _, ends := bytes.Cut(text[:size], []byte{0})
	switch {
	case !ends || len(name) == 0 || bytes.HasPrefix(name, []byte("/proc/")): // /proc/self would be init
		return ""
	case filepath.IsAbs(string(name)):
		return fmt.Sprintf("/proc/%d/root%s", n.pid, name)
	case folder == unix.AT_FDCWD:
		return fmt.Sprintf("/proc/%d/cwd/%s", n.pid, name)
	}
	return fmt.Sprintf("/proc/%d/fd/%d/%s", n.pid, folder, name)
}
