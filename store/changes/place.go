package changes

import (
	"cmp"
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

// stageReplacement makes the new version beside the old one.
func (a *applier) stageReplacement(m *move) (err error) {
	switch temporary, backup := a.temporaryPath(m), a.batch.backupName(m.step); {
	case m.To.isLink():
		err = a.real.Symlink(m.To.Target, temporary)
	case a.upper != nil:
		// Never a hard link, through which a follow-up's sandbox would write to the real file.
		err = m.copyFile(a.upper, m.Path, a.real, temporary, m.To)
	case hardLink(a.backups, backup, a.real, temporary) != nil:
		err = m.copyFile(a.backups, backup, a.real, temporary, m.To)
	}
	afterEffect()
	if err != nil {
		return err
	}
	return a.stageBackup(m)
}

// replace swaps the two versions in one step.
func (a *applier) replace(m *move) error {
	if err := a.makeWay(m); err != nil {
		return err
	}
	return a.real.Rename(a.temporaryPath(m), m.Path)
}

// stageBackup makes a backup that is bound to be a copy. A hard link is left to the last moment, as it
// moves the file's ctime, which would make a conflict of a step that is held back.
func (a *applier) stageBackup(m *move) error {
	if !a.farFromBackups {
		return nil
	}
	return a.backUp(m)
}

// makeWay backs up what a keep is about to replace or remove, and checks a last time that nobody has changed it.
func (a *applier) makeWay(m *move) error {
	if err := cmp.Or(a.backUp(m), m.sync()); err != nil {
		return err
	}
	now, _, err := look(a.real, m.Path)
	now.Changed = 0 // the backup has moved it
	if err == nil && !now.stillIs(m.now) {
		return errChanged
	}
	return err
}

// backUp does nothing for an undo, or for the second time.
func (a *applier) backUp(m *move) error {
	if a.upper == nil || m.backedUp || !m.now.isFile() && !m.now.isSpecial() {
		return nil
	}
	if err := a.linkOrCopy(m, a.batch.backupName(m.step)); err != nil {
		return fmt.Errorf("it cannot be backed up: %s", cause(err))
	}
	m.backedUp = true
	afterEffect()
	return nil
}

// linkOrCopy prefers a hard link, which takes no time and keeps all that there is to a file.
func (a *applier) linkOrCopy(m *move, backup string) error {
	if err := ignoreMissing(a.backups.Remove(backup)); err != nil {
		return err
	}
	if hardLink(a.real, m.Path, a.backups, backup) == nil {
		return nil
	}
	if limit := a.task.store.options.MaxBackups; a.copied+m.now.Size > limit {
		return fmt.Errorf("the backups of this keep would pass %d MiB: keep again, or raise undo_max_mb", limit>>20)
	}
	a.copied += m.now.Size
	return m.copyFile(a.real, m.Path, a.backups, backup, m.now)
}

// copyFile makes a new file with the mode and the time of as. It stays open until the move is synced.
func (m *move) copyFile(from *os.Root, oldPath string, to *os.Root, newPath string, as entry) error {
	source, err := openFile(from, oldPath)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenFile(newPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	m.unsynced = append(m.unsynced, target)
	if _, err := io.Copy(target, source); err != nil {
		return err
	}
	copyAttributes(source, target)
	if err := target.Chmod(as.Mode); err != nil {
		return err
	}
	return to.Chtimes(newPath, time.Time{}, time.Unix(0, as.Modified))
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
