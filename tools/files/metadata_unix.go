//go:build unix

package files

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// largestAttribute is Linux's limit for one extended attribute, and for the list of their names.
const largestAttribute = 64 << 10

// canReplace reports whether a new file could take this one's place. It cannot where other names share the file.
func canReplace(old *os.File) bool {
	var stat unix.Stat_t
	return unix.Fstat(int(old.Fd()), &stat) == nil && stat.Nlink == 1
}

// copyMetadata gives draft the owner, extended attributes and mode of old. The
// mode comes last, as a change of owner clears a part of it.
func copyMetadata(old, draft *os.File) error {
	info, err := old.Stat()
	if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	if err := draft.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
		return err
	}
	if err := copyAttributes(int(old.Fd()), int(draft.Fd())); err != nil {
		return err
	}
	return draft.Chmod(info.Mode())
}

func copyAttributes(old, draft int) error {
	wanted, err := attributes(old)
	if err != nil {
		return err
	}
	// A new file may have some from its folder, such as an access control list.
	inherited, err := attributes(draft)
	for name := range inherited {
		if _, keep := wanted[name]; !keep {
			err = errors.Join(err, unix.Fremovexattr(draft, name))
		}
	}
	for name, value := range wanted {
		if has, found := inherited[name]; !found || !bytes.Equal(has, value) {
			err = errors.Join(err, unix.Fsetxattr(draft, name, value, 0))
		}
	}
	return err
}

func attributes(fd int) (map[string][]byte, error) {
	buffer := make([]byte, largestAttribute)
	size, err := unix.Flistxattr(fd, buffer)
	if errors.Is(err, unix.ENOTSUP) {
		return map[string][]byte{}, nil
	}
	if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for _, name := range strings.FieldsFunc(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		size, err := unix.Fgetxattr(fd, name, buffer)
		if err != nil {
			return nil, err
		}
		values[name] = bytes.Clone(buffer[:size])
	}
	return values, nil
}
