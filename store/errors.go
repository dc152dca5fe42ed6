package store

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrNotFound is the answer for an ID that the log does not hold.
var ErrNotFound = errors.New("not found")

// WriteError says that the log's disk would not take a change. Nothing of that change was kept.
type WriteError struct {
	Path string
	Err  error
}

func (e *WriteError) Error() string {
	return fmt.Sprintf("cannot write the log %s (%v): free some space on its disk, then try again", e.Path, e.Err)
}

func (e *WriteError) Unwrap() error { return e.Err }

// resultCode returns SQLite's primary code for an error, or 0.
func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explained is an error with advice on how to fix it.
type explained struct {
	cause  error
	advice string
}

func (e explained) Error() string { return e.cause.Error() + ": " + e.advice }

func (e explained) Unwrap() error { return e.cause }

// explain adds advice to the errors of SQLite that the person can fix.
func explain(err error) error {
	if errors.As(err, new(explained)) {
		return err
	}
	switch resultCode(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return explained{err, "reins.db is damaged, so run `reins quit` and move it aside to start a new log"}
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return explained{err, "close the other program that has reins.db open"}
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM, sqlite3.SQLITE_CANTOPEN:
		return explained{err, "make sure that reins.db and its folder are there, and that you may write to them"}
	}
	return err
}

func (s *Store) explainWrite(err error) error {
	// A disk that fills up under the write-ahead file, or a quota, is reported as an I/O error.
	if code := resultCode(err); code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
		return &WriteError{Path: s.path, Err: err}
	}
	return fmt.Errorf("cannot write the log %s: %w", s.path, explain(err))
}
