package changes

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

var errNoBackup = errors.New("there is no backup of it, as it was too large")

// temporaryPath is the same in each attempt, so that one can remove what the last has left.
func (a *applier) temporaryPath(m *move) string {
	return filepath.Join(filepath.Dir(m.Path), ".reins-"+a.batch.backupName(m.step))
}

// sourcePath is where the file that a step puts in place can be read, or "".
func (a *applier) sourcePath(m *move) string {
	path := a.task.undoPath(a.batch.backupName(m.step))
	if a.upperDir != "" {
		path = filepath.Join(a.upperDir, m.Path)
	}
	if !m.To.isFile() || !exists(path) {
		return ""
	}
	return path
}

// replace makes the new version beside the old one, and swaps them in one step.
func (a *applier) replace(m *move) error {
	temporary := a.temporaryPath(m)
	defer func() { _ = a.real.Remove(temporary) }() // it is gone after the rename
	var err error
	switch backup := a.batch.backupName(m.step); {
	case m.To.isLink():
		err = a.real.Symlink(m.To.Target, temporary)
	case a.upper != nil:
		// Never a hard link, through which a follow-up's sandbox would write to the real file.
		err = copyFile(a.upper, m.Path, a.real, temporary, m.To)
	case hardLink(a.backups, backup, a.real, temporary) != nil:
		err = copyFile(a.backups, backup, a.real, temporary, m.To)
	}
	afterEffect()
	if err == nil {
		err = a.makeWay(m)
	}
	if err != nil {
		return err
	}
	return a.real.Rename(temporary, m.Path)
}

// makeWay backs up what a keep is about to replace or remove, and checks a last time that nobody has changed it.
func (a *applier) makeWay(m *move) error {
	if a.upper != nil && (m.now.isFile() || m.now.isSpecial()) {
		if err := a.backUp(m); err != nil {
			return fmt.Errorf("it cannot be backed up: %s", cause(err))
		}
		afterEffect()
	}
	now, _, err := look(a.real, m.Path)
	now.Changed = 0 // the backup has moved it
	if err == nil && !now.stillIs(m.now) {
		return errChanged
	}
	return err
}

// backUp prefers a hard link, which takes no time and keeps all that there is to a file.
func (a *applier) backUp(m *move) error {
	name := a.batch.backupName(m.step)
	if err := ignoreMissing(a.backups.Remove(name)); err != nil {
		return err
	}
	if hardLink(a.real, m.Path, a.backups, name) == nil {
		return nil
	}
	if limit := a.task.store.options.MaxBackups; a.copied+m.now.Size > limit {
		return fmt.Errorf("the backups of this keep would pass %d MiB: keep again, or raise undo_max_mb", limit>>20)
	}
	a.copied += m.now.Size
	return copyFile(a.real, m.Path, a.backups, name, m.now)
}

// copyFile makes a new file with the mode and the time of as, and waits until it is on the disk.
func copyFile(from *os.Root, oldPath string, to *os.Root, newPath string, as entry) error {
	source, err := openFile(from, oldPath)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenFile(newPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer target.Close()
	if _, err := io.Copy(target, source); err != nil {
		return err
	}
	copyAttributes(source, target)
	if err := target.Chmod(as.Mode); err != nil {
		return err
	}
	if err := to.Chtimes(newPath, time.Time{}, time.Unix(0, as.Modified)); err != nil {
		return err
	}
	return target.Sync()
}

// rewrite gives a file that a tool wrote its old content, and keeps its links, owner and access list.
func (a *applier) rewrite(m *move) error {
	data, err := a.backups.ReadFile(a.batch.backupName(m.step))
	switch {
	case m.To.Sum == "":
		return errNoBackup
	case err != nil:
		return err
	case sumOf(data) != m.To.Sum:
		return errors.New("its backup is damaged")
	}
	if err := a.makeWay(m); err != nil {
		return err
	}
	if err := a.task.store.options.Save(filepath.Join(a.batch.Folder, m.Path), data); err != nil {
		return err
	}
	_ = a.real.Chtimes(m.Path, time.Time{}, time.Unix(0, m.To.Modified)) // only its owner may
	return nil
}
