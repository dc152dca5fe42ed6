package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"reins/control/proc"
	"reins/tools"
	"reins/tools/textfile"
)

// errCannotReplace says that a new file cannot take the old one's place without a loss.
var errCannotReplace = errors.New("the file cannot be replaced by a new one")

// save gives a file new content, and keeps its links, owner, mode and extended
// attributes. A stop or a full disk leaves the old content.
func save(ctx context.Context, resources *tools.RunResources, path string, data []byte) error {
	world := resources.World()
	// Opening it for writing keeps a rename from getting round the file's own protection.
	old, _, err := textfile.OpenRegular(world, path, os.O_RDWR)
	if errors.Is(err, fs.ErrNotExist) {
		return saveByRename(ctx, world, path, data, nil)
	}
	if err != nil {
		return err
	}
	defer old.Close()
	if err := saveByRename(ctx, world, path, data, old); !errors.Is(err, errCannotReplace) {
		return err
	}
	// A stop does not wait for a tool, but the run's end must wait for this.
	var writing sync.Mutex
	resources.OnClose(func() {
		writing.Lock()
		defer writing.Unlock()
	})
	writing.Lock()
	defer writing.Unlock()
	if ctx.Err() != nil {
		return unchanged(context.Cause(ctx))
	}
	return saveInPlace(old, data)
}

func unchanged(cause error) error {
	return fmt.Errorf("%w; the file is as it was", textfile.WithoutPath(cause))
}

// saveByRename writes a draft and moves it into place, so that not even a crash
// leaves half of it. old is nil for a new file.
func saveByRename(ctx context.Context, world proc.Files, path string, data []byte, old *os.File) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		if !canReplace(old) {
			return errCannotReplace
		}
		mode = 0o600 // until it has the old file's
	}
	draftPath := filepath.Join(filepath.Dir(path), ".reins-"+rand.Text()[:8])
	draft, err := world.OpenFile(draftPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if old != nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)) {
		return errCannotReplace
	}
	if err != nil {
		return err
	}
	defer func() { _ = world.Remove(draftPath) }() // it is gone after the rename
	_, err = draft.Write(data)
	if err == nil && old != nil && copyMetadata(old, draft) != nil {
		err = errCannotReplace
	}
	if err := errors.Join(err, draft.Sync(), draft.Close(), context.Cause(ctx)); err != nil {
		return unchanged(err)
	}
	err = world.Rename(draftPath, path)
	if err != nil && old != nil {
		return errCannotReplace // it may be a mount point, for example
	}
	return err
}

// saveInPlace writes into the file itself. What lies past the old end goes
// first, so that a full disk is met before any old byte has been touched.
func saveInPlace(file *os.File, data []byte) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	overlap := min(info.Size(), int64(len(data)))
	overwritten := make([]byte, overlap)
	if _, err := io.ReadFull(file, overwritten); err != nil {
		return err
	}
	restore := func(cause error, count int) error {
		_, err := file.WriteAt(overwritten[:count], 0)
		if err := errors.Join(err, file.Truncate(info.Size())); err != nil {
			return fmt.Errorf("%w; the file may be damaged, as its old content could not be put back", textfile.WithoutPath(cause))
		}
		return unchanged(cause)
	}
	// Some file systems report a full disk only at Sync.
	_, err = file.WriteAt(data[overlap:], overlap)
	if err := errors.Join(err, file.Sync()); err != nil {
		return restore(err, 0)
	}
	// Write, unlike WriteAt, counts the bytes of a call that fails half way.
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return restore(err, 0)
	}
	count, err := file.Write(data[:overlap])
	if err := errors.Join(err, file.Sync()); err != nil {
		return restore(err, count)
	}
	if err := file.Truncate(int64(len(data))); err != nil {
		return restore(err, count)
	}
	if info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		_ = file.Chmod(info.Mode()) // a write clears these bits, and only the owner may set them again
	}
	return file.Sync()
}
