package output

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"reins/agent/planner/script"
)

// restFactor is how much longer than the writing of a workbook took the next one is put off.
// A workbook can only be written whole, so this keeps its cost a fixed share of the run's.
const restFactor = 10

// File is a script.Sink that keeps a copy of a table. It replaces nothing but what the same task has written.
type File struct {
	path   string
	format Format
	// earlier has the rows that the file may hold from earlier runs. It has no columns if there were none.
	earlier Table

	mu     sync.Mutex
	table  Table
	places places
	// written is the file as it was last left; nil before Open.
	written fs.FileInfo
	// due is when a workbook may be written next, and pending the timer for that, if it lacks rows.
	due     time.Time
	pending *time.Timer
}

// NewFile returns the file that is to begin with a table. It changes nothing, and fails if Open would.
func NewFile(path string, table, earlier Table) (*File, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != CSV && format != XLSX {
		return nil, fmt.Errorf("the output %s must be named .csv or .xlsx", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s for the output", filepath.Dir(path))
	}
	f := &File{path: path, format: format, earlier: earlier, table: table, places: placesOf(table.Columns)}
	return f, f.checkOwn()
}

// checkOwn lets an empty file pass, as mktemp leaves one.
func (f *File) checkOwn() error {
	info, err := os.Lstat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().IsRegular() && info.Size() == 0:
		return nil
	case !info.Mode().IsRegular() || len(f.earlier.Columns) == 0:
		return fmt.Errorf("%s exists, and the output never replaces a file: move it away, or choose another name", f.path)
	}
	content, err := os.ReadFile(f.path)
	if err == nil && !f.format.holdsOnly(content, f.earlier) {
		return f.errChanged()
	}
	return err
}

func (f *File) errChanged() error {
	return fmt.Errorf("%s is not as this task left it: move it away, and the task writes all its rows anew when it is carried on", f.path)
}

// Open writes the header, and the rows of earlier runs.
func (f *File) Open() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.checkOwn(); err != nil {
		return err
	}
	return f.replace()
}

// Add appends a row. A CSV file has it at once, and a workbook soon.
func (f *File) Add(cells script.Cells) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.checkUntouched(); err != nil {
		return err
	}
	row := Row{Cells: f.places.arrange(cells)}
	if f.format == CSV {
		return f.appendLine(csvLine(row.Cells))
	}
	f.table.Rows = append(f.table.Rows, row)
	if wait := time.Until(f.due); wait > 0 {
		if f.pending == nil {
			f.pending = time.AfterFunc(wait, func() { _ = f.Close() }) // the next row, or the end, meets the same fault
		}
		return nil
	}
	if err = f.replace(); err != nil {
		f.table.Rows = f.table.Rows[:len(f.table.Rows)-1] // its step fails, so the log will not have it
	}
	return err
}

// Close writes the rows that a workbook lacks.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.written == nil {
		return nil
	}
	if err := f.checkUntouched(); err != nil || f.pending == nil {
		return err
	}
	return f.replace()
}

// checkUntouched goes by the time only for a workbook: a file server may set it late after an append, which destroys nothing.
func (f *File) checkUntouched() error {
	now, err := os.Lstat(f.path)
	if err != nil || !os.SameFile(now, f.written) || now.Size() != f.written.Size() || f.format == XLSX && !now.ModTime().Equal(f.written.ModTime()) {
		return f.errChanged()
	}
	return nil
}

func (f *File) appendLine(line []byte) error {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return cmp.Or(err, file.Close(), f.noteWritten())
}

// replace writes the whole table beside the file, and then takes its place, so that a reader never meets half of it.
func (f *File) replace() error {
	began := time.Now()
	draft := filepath.Join(filepath.Dir(f.path), "."+filepath.Base(f.path)+".reins-draft")
	_ = os.Remove(draft) // a run that was killed may have left it
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("the output cannot be written: %w", err)
	}
	if old, err := os.Lstat(f.path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	err = cmp.Or(f.format.Write(file, f.table), file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(draft, f.path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return fmt.Errorf("the output cannot be written: %w", err)
	}
	if f.pending != nil {
		f.pending.Stop()
	}
	f.due, f.pending = time.Now().Add(restFactor*time.Since(began)), nil
	return f.noteWritten()
}

func (f *File) noteWritten() error {
	info, err := os.Lstat(f.path)
	if err == nil {
		f.written = info
	}
	return err
}
