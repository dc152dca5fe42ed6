package changes

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
)

const (
	ownerAll = fs.FileMode(0o700)
	setID    = fs.ModeSetuid | fs.ModeSetgid
)

// entry is the state of a path. The zero value is a path at which there is nothing.
type entry struct {
	Exists bool
	Mode   fs.FileMode
	// Target is that of a symbolic link.
	Target string

	// The rest are a file's. Times are in Unix nanoseconds.
	Size, Modified int64
	// Sum is the SHA-256 of its content, or "" if it has not been read.
	Sum string
	// Inode and Changed, the ctime, give away an edit that has kept the size and the time. They are 0 where they prove nothing.
	Inode   uint64
	Changed int64
}

func (e entry) isDir() bool  { return e.Exists && e.Mode.IsDir() }
func (e entry) isFile() bool { return e.Exists && e.Mode.IsRegular() }
func (e entry) isLink() bool { return e.Mode&fs.ModeSymlink != 0 }

// isSpecial is true of a pipe, a socket and a device.
func (e entry) isSpecial() bool { return e.Exists && !e.isDir() && !e.isFile() && !e.isLink() }

// inode is what Linux tells of a file beyond fs.FileInfo.
type inode struct {
	number, links uint64
	// changed is the ctime, and modified the mtime.
	changed, modified int64
	allocated         int64
	whiteout          bool
}

// look returns the state of a path, and follows no link at its end.
func look(root *os.Root, path string) (entry, inode, error) {
	info, err := root.Lstat(path)
	if err != nil {
		return entry{}, inode{}, ignoreMissing(err)
	}
	found, node := entry{Exists: true, Mode: info.Mode()}, inodeOf(info)
	switch {
	case found.isLink():
		found.Target, err = root.Readlink(path)
	case found.isFile():
		found.Size, found.Modified, found.Inode = info.Size(), info.ModTime().UnixNano(), node.number
		// The ctime also moves when another name of the same file is removed.
		if node.links == 1 {
			found.Changed = node.changed
		}
	}
	return found, node, err
}

// stillIs reports whether a path has stayed as it was, without reading it. A folder's content does not count.
func (e entry) stillIs(was entry) bool {
	return e.Exists == was.Exists && e.Mode == was.Mode && e.Target == was.Target && e.Size == was.Size && e.Modified == was.Modified &&
		(was.Inode == 0 || e.Inode == was.Inode) && (was.Changed == 0 || e.Changed == 0 || e.Changed == was.Changed)
}

// anywhere is the state that a copy of the file has too.
func (e entry) anywhere() entry {
	e.Inode, e.Changed = 0, 0
	return e
}

// openFile opens a plain file for reading, and nothing that may just have taken its place.
func openFile(root *os.Root, path string) (*os.File, error) {
	file, err := root.OpenFile(path, os.O_RDONLY|neverWait, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a plain file")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// readSum fills in Sum, once.
func (e *entry) readSum(root *os.Root, path string) error {
	if e.Sum != "" {
		return nil
	}
	file, err := openFile(root, path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(file, e.Size+1)); err != nil {
		return err
	}
	e.Sum = string(hash.Sum(nil))
	return nil
}

func sumOf(data []byte) string {
	sum := sha256.Sum256(data)
	return string(sum[:])
}

// readFile returns a file's content, or as much as shows that it is longer than limit.
func readFile(root *os.Root, path string, limit int64) ([]byte, error) {
	file, err := openFile(root, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}
