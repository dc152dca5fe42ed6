package changes

import (
	"errors"
	"os"
	"slices"
)

// Undo takes back all that was kept for a task, and all that its file tools wrote, the latest first.
// A path that has changed since is reported and left alone, and a later undo tries it again.
func (s *Store) Undo(id string) (report Report, err error) {
	err = s.with(id, func(t *task) error {
		if s.InUse(id) {
			return ErrInUse
		}
		report, err = t.undo(false)
		return err
	})
	return report, err
}

// Expired reports whether some of a task's backups were dropped to make room for newer ones.
func (s *Store) Expired(id string) bool { return exists(s.task(id).undoPath(expiredFile)) }

func (t *task) undo(resumed bool) (Report, error) {
	report := Report{Conflicts: []Conflict{}, Waiting: t.store.summary(t.id).Waiting}
	batches, err := t.readJournal()
	if err != nil || !exists(t.undoPath()) {
		return report, err
	}
	if err := writeFile(t.undoPath(undoingFile), os.O_TRUNC, nil, cached); err != nil {
		return report, err
	}
	named := map[string]bool{}
	for at, b := range slices.Backward(batches) {
		outcome := (&applier{task: t, batch: b.reversed(), resumed: resumed}).run()
		report.Done += outcome.taken
		for _, conflict := range outcome.conflicts {
			if !named[conflict.Path] {
				named[conflict.Path] = true
				report.Conflicts = append(report.Conflicts, conflict)
			}
		}
		batches[at] = b.endingIn(outcome.reached)
		if err := t.adaptDraft(b, outcome.reached); err != nil {
			return report, err
		}
		// Each batch is struck off before the next, whose steps may change the same paths again.
		if err := t.record(batches[at], durability(!b.ByTool)); err != nil {
			return report, err
		}
	}
	err = t.dropUnusedBackups(batches)
	t.store.backups.remeasure(t.id)
	if report.Waiting > 0 {
		err = errors.Join(err, t.recoverDraft())
		report.Waiting = t.store.summary(t.id).Waiting
	}
	return report, errors.Join(err, os.Remove(t.undoPath(undoingFile)))
}

func (b batch) reversed() batch {
	b.Steps = slices.Clone(b.Steps)
	for at, s := range b.Steps {
		b.Steps[at].From, b.Steps[at].To, b.Steps[at].MovesAhead = s.To.anywhere(), s.From.anywhere(), 0
	}
	return b
}

func (t *task) dropUnusedBackups(batches []batch) error {
	needed := map[string]bool{undoingFile: true, expiredFile: true}
	for _, b := range batches {
		for _, s := range b.Steps {
			if s.changes() {
				needed[journalFile], needed[b.backupName(s)] = true, true
			}
		}
	}
	return t.emptyUndoFolder(needed)
}

// emptyUndoFolder removes all but the needed files.
func (t *task) emptyUndoFolder(needed map[string]bool) error {
	files, err := os.ReadDir(t.undoPath())
	for _, file := range files {
		if !needed[file.Name()] {
			err = errors.Join(err, os.Remove(t.undoPath(file.Name())))
		}
	}
	return err
}
