package changes

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxDepth is how deep folders are followed. Each access to a path costs in proportion to its depth.
const maxDepth = 200

var errTooDeep = errors.New("its folders are nested too deeply")

// afterEffect is called after each change on the disk, where a test may end the process.
var afterEffect = func() {}

// Records are stored as gob and not as JSON, which would damage a file name that is not UTF-8.

func encode[T any](record T) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(record)
	return data.Bytes(), err
}

func decode[T any](data []byte) (record T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&record)
	return record, err
}

func readRecord[T any](path string) (record T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return record, err
	}
	return decode[T](data)
}

// durability says whether a write must outlast a power cut, which costs a wait for the disk.
type durability bool

const (
	durable durability = true
	cached  durability = false
)

// writeRecord replaces a file whole or not at all.
func writeRecord[T any](path string, record T, how durability) error {
	data, err := encode(record)
	if err == nil {
		err = writeFile(path+".new", os.O_TRUNC, data, how)
	}
	if err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func writeFile(path string, flag int, data []byte, how durability) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return err
	}
	afterEffect()
	_, err = file.Write(data)
	afterEffect()
	if err == nil && how == durable {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// subfolders lists a folder of the store's own, which need not exist yet.
func subfolders(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// namesIn lists a folder in order. It does not go through Root.FS, which refuses names that are not UTF-8.
func namesIn(root *os.Root, dir string) ([]string, error) {
	if strings.Count(dir, string(filepath.Separator)) >= maxDepth {
		return nil, errTooDeep
	}
	folder, err := root.OpenFile(dir, os.O_RDONLY|neverWait, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}

// walk visits all that lies below dir, each folder before its content. It goes on past
// what it cannot read, and returns the first such error.
func walk(root *os.Root, dir string, visit func(path string, info fs.FileInfo)) error {
	names, first := namesIn(root, dir)
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := root.Lstat(path)
		if err == nil {
			visit(path, info)
		}
		if err == nil && info.IsDir() {
			err = walk(root, path, visit)
		}
		if first == nil {
			first = ignoreMissing(err)
		}
	}
	return first
}

// removeTree also removes folders whose modes forbid it, such as an overlay's work directory.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// What these fail at, the removal reports.
	_ = walk(root, ".", func(path string, info fs.FileInfo) {
		if info.IsDir() {
			_ = root.Chmod(path, ownerAll)
		}
	})
	return os.RemoveAll(dir)
}

// openFolder opens one of the person's folders, unless a link has taken its place or that of one above it.
func openFolder(folder string) (*os.Root, error) {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return nil, err
	}
	if resolved != folder {
		return nil, errors.New("it now leads elsewhere, through a link")
	}
	return os.OpenRoot(folder)
}

// cause is a system error without the call and the path, which is not one that the person knows.
func cause(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err.Error()
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

func closeRoots(roots ...*os.Root) {
	for _, root := range roots {
		if root != nil {
			_ = root.Close() // nothing is written through a folder's descriptor
		}
	}
}
