package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// files are a sandbox's, as the daemon reaches them. All go through its root, which no link leads out of.
type files struct {
	root *os.Root
	real func(dir, path string) string
}

// fromRoot makes a full path relative to the root.
func fromRoot(path string) string { return filepath.Join(".", filepath.Clean("/"+path)) }

// TempDir is apart from /tmp, which the task may have been granted.
func (files) TempDir() string { return tempFolder }

// OpenFile never waits for the other end of a named pipe.
func (f files) OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	return f.root.OpenFile(fromRoot(path), flag|unix.O_NONBLOCK|unix.O_NOCTTY, mode)
}

// maxRead bounds a file that is read whole, as the sandbox decides its size.
const maxRead = 32 << 20

func (f files) ReadFile(path string) ([]byte, error) {
	file, err := f.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxRead))
}

func (f files) WriteFile(path string, data []byte, mode fs.FileMode) error {
	file, err := f.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (f files) ReadDir(path string) ([]fs.DirEntry, error) {
	folder, err := f.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// Stat has the sandbox follow the links, as a root follows none that gives a full path.
func (f files) Stat(path string) (fs.FileInfo, error) {
	return f.root.Stat(fromRoot(f.real("/", path)))
}

func (f files) Symlink(target, path string) error         { return f.root.Symlink(target, fromRoot(path)) }
func (f files) Lstat(path string) (fs.FileInfo, error)    { return f.root.Lstat(fromRoot(path)) }
func (f files) Mkdir(path string, mode fs.FileMode) error { return f.root.Mkdir(fromRoot(path), mode) }
func (f files) Rename(from, to string) error              { return f.root.Rename(fromRoot(from), fromRoot(to)) }
func (f files) Remove(path string) error                  { return f.root.Remove(fromRoot(path)) }

// RemoveAll has nothing to do once the sandbox has ended, which took its temporary files with it.
func (f files) RemoveAll(path string) error {
	if err := f.root.RemoveAll(fromRoot(path)); !errors.Is(err, fs.ErrClosed) {
		return err
	}
	return nil
}

func (f files) MkdirAll(path string, mode fs.FileMode) error {
	return f.root.MkdirAll(fromRoot(path), mode)
}
