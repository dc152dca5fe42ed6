package changes

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// neverWait keeps the opening of a pipe from blocking.
	neverWait = unix.O_NONBLOCK
	// overlayAttribute begins the names of an overlay's own attributes, when it is mounted with userxattr.
	overlayAttribute = "user.overlay."
	// largestAttribute is Linux's limit for one extended attribute, and for the list of their names.
	largestAttribute = 64 << 10
)

func inodeOf(info fs.FileInfo) inode {
	stat := info.Sys().(*syscall.Stat_t)
	return inode{
		number: stat.Ino, links: uint64(stat.Nlink), //nolint:unconvert // it is narrower on arm64
		changed: stat.Ctim.Nano(), modified: stat.Mtim.Nano(), allocated: stat.Blocks * 512,
		whiteout: info.Mode()&fs.ModeCharDevice != 0 && stat.Rdev == 0,
	}
}

// deviceOf is 0 for a folder that cannot be looked at.
func deviceOf(root *os.Root) uint64 {
	info, err := root.Stat(".")
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Dev
}

// withFD hands a descriptor of a file or a folder to use.
func withFD(root *os.Root, path string, use func(fd int) error) error {
	file, err := root.OpenFile(path, os.O_RDONLY|neverWait, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(int(file.Fd()))
}

// isOpaque reports whether an upper folder hides all that the real one holds.
func isOpaque(upper *os.Root, path string) bool {
	return withFD(upper, path, func(fd int) error {
		value := make([]byte, 1)
		if _, err := unix.Fgetxattr(fd, overlayAttribute+"opaque", value); err != nil || value[0] != 'y' {
			return unix.ENODATA
		}
		return nil
	}) == nil
}

func clearOpaque(upper *os.Root, path string) error {
	return withFD(upper, path, func(fd int) error { return unix.Fremovexattr(fd, overlayAttribute+"opaque") })
}

// wasCopiedUp reports whether an upper file or folder began as a copy of a real one.
func wasCopiedUp(upper *os.Root, path string) bool {
	return withFD(upper, path, func(fd int) error {
		_, err := unix.Fgetxattr(fd, overlayAttribute+"origin", nil)
		return err
	}) == nil
}

// makeWhiteout marks a real path as deleted.
func makeWhiteout(upper *os.Root, path string) error {
	return withFD(upper, filepath.Dir(path), func(dir int) error { return unix.Mknodat(dir, filepath.Base(path), unix.S_IFCHR, 0) })
}

// hardLink gives a file a second name under another root.
func hardLink(from *os.Root, oldPath string, to *os.Root, newPath string) error {
	return withFD(from, filepath.Dir(oldPath), func(oldDir int) error {
		return withFD(to, filepath.Dir(newPath), func(newDir int) error {
			return unix.Linkat(oldDir, filepath.Base(oldPath), newDir, filepath.Base(newPath), 0)
		})
	})
}

// exchange swaps an entry at the top of a root with another in one step, whatever their types.
func exchange(root *os.Root, name, path string) error {
	return withFD(root, ".", func(top int) error {
		return withFD(root, filepath.Dir(path), func(dir int) error {
			return unix.Renameat2(top, name, dir, filepath.Base(path), unix.RENAME_EXCHANGE)
		})
	})
}

func syncFolder(root *os.Root, path string) error { return withFD(root, path, unix.Fsync) }

// copyAttributes gives a copy its source's owner, access list and user attributes, as far as the user may and the file system can.
func copyAttributes(source, target *os.File) {
	from, to := int(source.Fd()), int(target.Fd())
	var stat unix.Stat_t
	if unix.Fstat(from, &stat) == nil && unix.Fchown(to, int(stat.Uid), int(stat.Gid)) != nil {
		_ = unix.Fchown(to, -1, int(stat.Gid))
	}
	buffer := make([]byte, largestAttribute)
	size, err := unix.Flistxattr(from, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		wanted := name == "system.posix_acl_access" || strings.HasPrefix(name, "user.") && !strings.HasPrefix(name, overlayAttribute)
		if !wanted {
			continue
		}
		if size, err := unix.Fgetxattr(from, name, buffer); err == nil {
			_ = unix.Fsetxattr(to, name, buffer[:size], 0)
		}
	}
}

// markTime returns a time that is later than every earlier change to a file, and earlier than every later one.
// It waits for the clock that stamps files, which lags by up to one timer tick.
func markTime() int64 {
	const longestTick = 20 * time.Millisecond
	now := time.Now()
	for time.Since(now) < longestTick {
		var coarse unix.Timespec
		if err := unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse); err != nil || coarse.Nano() > now.UnixNano() {
			break
		}
		time.Sleep(time.Millisecond / 2)
	}
	return now.UnixNano()
}

// reserve takes up room without writing, where the file system can.
func reserve(path string, size int64) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_ = unix.Fallocate(int(file.Fd()), 0, 0, size)
		_ = file.Close()
	}
}

// freeSpace is that of the disk which holds a folder, or 0.
func freeSpace(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return int64(stat.Bavail) * stat.Bsize
}
