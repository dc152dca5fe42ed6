package changes

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"os"
	"slices"
	"strconv"
)

// The entries of a task's undo folder, beside its backups.
const (
	journalFile = "journal"
	// undoingFile exists while an undo runs.
	undoingFile = "undoing"
	// expiredFile says that backups were dropped to make room.
	expiredFile = "expired"
)

// batch is what one keep did in one folder, or what the file tools did to one file.
type batch struct {
	ID     string
	Folder string
	// ByTool says that only content was changed: modes are not compared, and files are written as the tools write them.
	ByTool bool
	// Steps has each folder before its content, and begins with ".".
	Steps []step
}

// step takes a path from one state to another. A folder on the way to a change has a step in which the two are equal.
type step struct {
	Path     string
	From, To entry
	// Earlier is the state that a file stays in if the last of several writes to it does not happen.
	Earlier entry
	// StillWaits marks a folder on the way whose own change has not been chosen.
	StillWaits bool
	// MovesAhead counts the files that a keep must write before this one, so that its present content has a new place.
	MovesAhead int
	// Number names its backup and its temporary file.
	Number int
}

func newBatchID() string { return rand.Text()[:10] }

func (s step) changes() bool { return s.From.anywhere() != s.To.anywhere() }

func (b batch) changes() bool { return slices.ContainsFunc(b.Steps, step.changes) }

// endingIn returns the batch as it has turned out, given the state in which each step has left its path.
func (b batch) endingIn(reached []entry) batch {
	b.Steps = slices.Clone(b.Steps)
	for at := range b.Steps {
		b.Steps[at].To = reached[at]
	}
	return b
}

func (b batch) backupName(s step) string { return b.ID + "-" + strconv.Itoa(s.Number) }

// record adds a batch to the journal, in the place of any with the same ID.
func (t *task) record(b batch, how durability) error {
	if !b.changes() && !exists(t.undoPath(journalFile)) {
		return nil
	}
	b.Steps = slices.DeleteFunc(slices.Clone(b.Steps), func(s step) bool { return !s.changes() && !s.From.isDir() })
	data, err := encode(b)
	if err != nil {
		return err
	}
	// The line break comes first, so that it also ends a line which a kill has cut short.
	return writeFile(t.undoPath(journalFile), os.O_APPEND, base64.StdEncoding.AppendEncode([]byte("\n"), data), how)
}

// readJournal returns the batches that can be undone, oldest first.
func (t *task) readJournal() ([]batch, error) {
	text, err := os.ReadFile(t.undoPath(journalFile))
	if err != nil {
		return nil, ignoreMissing(err)
	}
	var batches []batch
	places := map[string]int{}
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		data, _ := base64.StdEncoding.AppendDecode(nil, line)
		b, err := decode[batch](data)
		if err != nil {
			continue // a kill has cut it short
		}
		if at, known := places[b.ID]; known {
			batches[at] = b
			continue
		}
		places[b.ID] = len(batches)
		batches = append(batches, b)
	}
	return slices.DeleteFunc(batches, func(b batch) bool { return !b.changes() }), nil
}
