package sandbox

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func rename(from, to string, flags uint) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, flags)
}

// renameFolder does what rename(2) does, but not in one step where the overlay refuses that.
func renameFolder(from, to string, flags uint) error {
	refusal := rename(from, to, flags)
	if !errors.Is(refusal, unix.EXDEV) {
		return refusal
	}
	// The paths may lead through the folder itself, as the caller's working folder does.
	from, fromErr := pinned(from)
	to, toErr := pinned(to)
	if fromErr != nil || toErr != nil {
		return refusal
	}
	return moveFolder(from, to, flags)
}

// pinned follows the links on the way to a path's last name.
func pinned(path string) (string, error) {
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	folder, err := filepath.EvalSymlinks(folder)
	return filepath.Join(folder, name), err
}

// moveFolder makes a new folder, and moves the entries into it. If it fails, it moves them back.
func moveFolder(from, to string, flags uint) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	// A new folder can be renamed, so the kernel still judges the target: one that is not empty, or on another file system.
	fresh := filepath.Join(filepath.Dir(from), ".reins-"+rand.Text()[:8])
	if err := os.Mkdir(fresh, 0o700); err != nil {
		return err
	}
	if err := rename(fresh, to, flags); err != nil {
		return errors.Join(err, os.Remove(fresh))
	}
	// A folder that is read-only can be renamed too.
	err = os.Chmod(from, info.Mode()|0o700)
	if err == nil {
		err = moveEntries(from, to)
	}
	if err == nil {
		err = os.Remove(from)
	}
	if err != nil {
		return errors.Join(err, moveEntries(to, from), os.Remove(to), setAttributes(from, info))
	}
	return setAttributes(to, info)
}

func moveEntries(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		err := rename(source, target, unix.RENAME_NOREPLACE)
		// The kernel moves a read-only folder to no other parent.
		if entry.IsDir() && (errors.Is(err, unix.EXDEV) || errors.Is(err, unix.EACCES)) {
			err = moveFolder(source, target, unix.RENAME_NOREPLACE)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func setAttributes(folder string, from fs.FileInfo) error {
	return errors.Join(os.Chmod(folder, from.Mode()), os.Chtimes(folder, time.Time{}, from.ModTime()))
}
