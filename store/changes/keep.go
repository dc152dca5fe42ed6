package changes

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Keep applies a task's changes at and below the given full paths, or all if there are none.
// A conflict is reported and goes on waiting.
func (s *Store) Keep(id string, paths []string) (report Report, err error) {
	err = s.with(id, func(t *task) error {
		if s.InUse(id) {
			return ErrInUse
		}
		report, err = t.keep(paths)
		return err
	})
	return report, err
}

func (t *task) keep(paths []string) (Report, error) {
	report := Report{Conflicts: []Conflict{}}
	state, err := t.readState()
	if err != nil {
		return report, err
	}
	all, err := t.compare(state)
	if err != nil {
		return report, err
	}
	defer all.close()
	selected, err := all.choose(paths)
	if err != nil || len(selected.items) == 0 && t.store.summary(t.id).Waiting == 0 {
		return report, err
	}
	left := selected.leftAlone()
	var changes []listed
	for _, change := range all.list() {
		switch i := change.items[0]; {
		case left[i] != "":
			report.Conflicts = append(report.Conflicts, change.withReason(left).asConflict())
		case selected.chosen[i]:
			changes = append(changes, change)
		}
	}
	due, ahead := selected.due(changes, left), movesAhead(selected.items)
	var plan []batch
	for _, c := range all {
		if steps := c.steps(due, ahead); len(steps) > 0 {
			plan = append(plan, batch{ID: newBatchID(), Folder: c.Folder, Steps: steps})
		}
	}
	if err := errors.Join(t.markUnsettled(durable), writeRecord(t.draftPath(keepingFile), plan, durable)); err != nil {
		return report, errors.Join(err, ignoreMissing(os.Remove(t.draftPath(keepingFile))))
	}
	failed, err := t.carryOut(state, plan, false)
	report.Conflicts = append(report.Conflicts, failed...)
	report.Done, report.Waiting = countDone(changes, failed), t.store.summary(t.id).Waiting
	return report, err
}

// due returns the items to apply. A new folder that is only there for its content is not made if all of that is left.
func (s selection) due(changes []listed, left map[*item]string) map[*item]bool {
	due, wanted := map[*item]bool{}, map[*item]bool{}
	for _, change := range changes {
		wanted[change.items[0]] = true
	}
	for _, i := range slices.Backward(s.items) {
		due[i] = s.chosen[i] && left[i] == "" && (wanted[i] || !i.draft.isDir() || i.real.Exists)
		for _, needed := range s.needs[i] {
			wanted[needed] = wanted[needed] || due[i]
		}
	}
	return due
}

func (l listed) asConflict() Conflict {
	conflict := Conflict{Path: l.Path, Reason: l.Conflict}
	i := l.items[0]
	if len(l.items) > 1 && i.conflict() == "" && l.items[1].conflict() != "" {
		conflict.Path = l.From
	}
	if i.draft.isFile() {
		conflict.Copy = filepath.Join(i.layer.Upper, i.path)
	}
	return conflict
}

func countDone(changes []listed, failed []Conflict) (done int) {
	left := map[string]bool{}
	for _, conflict := range failed {
		left[conflict.Path] = true
	}
	for _, change := range changes {
		if !left[change.Path] && !left[change.From] {
			done++
		}
	}
	return done
}

// steps returns those of the chosen items, and one that changes nothing for each real folder on the way to them.
func (c *comparison) steps(chosen map[*item]bool, ahead map[*item]int) (steps []step) {
	onTheWay := map[string]bool{}
	for _, i := range slices.Backward(c.items) {
		from := i.real
		from.Changed = 0 // a backup by a hard link moves it
		switch {
		case chosen[i]:
			next := step{Path: i.path, From: from, Number: len(steps)}
			if i.draft.isFile() {
				i.draftSum()
				next.MovesAhead = ahead[i]
			}
			next.To = i.draft
			steps = append(steps, next)
		case onTheWay[i.path] && from.isDir():
			steps = append(steps, step{Path: i.path, From: from, To: from, StillWaits: i.differs})
		case !onTheWay[i.path]:
			continue
		}
		onTheWay[filepath.Dir(i.path)] = true
	}
	if len(steps) == 0 {
		return nil
	}
	top, _, _ := look(c.real, ".") // if that fails, so does each step
	steps = append(steps, step{Path: ".", From: top, To: top})
	slices.Reverse(steps)
	return steps
}

// carryOut takes the steps of a keep whose plan is on disk, and then takes what was kept out of the draft.
func (t *task) carryOut(s *state, plan []batch, resumed bool) (conflicts []Conflict, err error) {
	layers := t.layers(s)
	for _, planned := range plan {
		layer := layers[slices.IndexFunc(layers, func(layer Layer) bool { return layer.Folder == planned.Folder })]
		// A discard may have come between two attempts, and what the first did must still reach the journal.
		if err := errors.Join(os.MkdirAll(layer.Upper, ownerAll), os.MkdirAll(t.undoPath(), ownerAll)); err != nil {
			return nil, err
		}
		outcome := (&applier{task: t, batch: planned, resumed: resumed, upperDir: layer.Upper}).run()
		conflicts = append(conflicts, outcome.conflicts...)
		done := planned.endingIn(outcome.reached)
		for _, taken := range done.Steps {
			if taken.changes() {
				s.Bases[filepath.Join(planned.Folder, taken.Path)] = base{Entry: taken.To}
			}
		}
		if err := t.record(done, durable); err != nil {
			return nil, err
		}
		layer.dropKept(planned.Steps, outcome.reached)
	}
	t.store.backups.remeasure(t.id)
	t.makeRoom()
	if err := t.writeState(s, durable); err != nil {
		return nil, err
	}
	if err := os.Remove(t.draftPath(keepingFile)); err != nil {
		return nil, err
	}
	return conflicts, t.settle(s)
}

// dropKept removes the upper entries of the steps that were taken. Settling would find most of them equal to
// the real ones, but it would have to read both, and could not where a mode that was kept forbids it.
func (l Layer) dropKept(steps []step, reached []entry) {
	upper, err := os.OpenRoot(l.Upper)
	if err != nil {
		return
	}
	defer upper.Close()
	// In an opaque folder an entry that is missing would be a deletion.
	if slices.ContainsFunc(steps, func(s step) bool { return s.To.isDir() && isOpaque(upper, s.Path) }) {
		return
	}
	for at, s := range slices.Backward(steps) {
		if s.Path != "." && !s.StillWaits && reached[at] == s.To {
			_ = upper.Remove(s.Path) // a folder that holds other changes stays
			afterEffect()
		}
	}
}
