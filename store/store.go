// Package store is the log: tasks, runs, steps, screenshots and events, in
// SQLite. Every change commits together with its event, and the event stream
// is read from here, so a live view and a replay show the same thing.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"time"

	_ "modernc.org/sqlite" // registers the driver

	"reins/store/redact"
)

// maxReaders bounds the connections, each with a page cache, that streams share.
const maxReaders = 4

// Options tune a Store.
type Options struct {
	// ScreenshotBytes caps the size of all screenshots; the oldest go first.
	ScreenshotBytes int64
	// Mask removes secrets from text before it is stored; nil keeps all.
	Mask func(string) string
}

// Store is an open log.
type Store struct {
	path    string
	options Options
	reader  *sql.DB
	reads   statements

	writeMu sync.Mutex
	writer  *sql.DB
	// writing is the writer's one connection. Transactions are begun on it by hand, as a sql.Tx would parse its statements anew.
	writing         *sql.Conn
	writes          statements
	screenshotBytes int64 // the size of all screenshots; -1 when it must be counted again

	mu     sync.Mutex
	change *Change
}

// Open opens or creates the log, migrates it, and closes the runs that a
// crash left open.
func Open(ctx context.Context, path string, options Options) (*Store, error) {
	if options.Mask == nil {
		options.Mask = func(text string) string { return text }
	}
	s := &Store{path: path, options: options, screenshotBytes: -1, change: newChange()}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the log %s: %w", path, explain(err)), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	// SQLite would create the file readable by all, and copies its mode to the WAL.
	file, err := os.OpenFile(s.path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	s.writer, err = s.connect(1, url.Values{"_txlock": {"immediate"}, "_pragma": {
		"journal_mode(WAL)", "synchronous(NORMAL)", "foreign_keys(ON)", "secure_delete(ON)", "journal_size_limit(8388608)",
	}})
	if err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	s.writing, err = s.writer.Conn(ctx)
	if err != nil {
		return err
	}
	s.reader, err = s.connect(maxReaders, url.Values{"_pragma": {"query_only(ON)"}})
	if err != nil {
		return err
	}
	s.reads.source, s.writes.source = s.reader, s.writing
	return s.closeInterrupted(ctx)
}

func (s *Store) connect(connections int, settings url.Values) (*sql.DB, error) {
	settings.Add("_pragma", "busy_timeout(5000)")
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: s.path}).EscapedPath()+"?"+settings.Encode())
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return db, err
}

// Close ends all use of the log.
func (s *Store) Close() (err error) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	err = errors.Join(s.reads.close(), s.writes.close())
	if s.writing != nil {
		_ = s.writing.Close() // it fails only for the second time
	}
	for _, db := range []*sql.DB{s.reader, s.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

// batch is one transaction. It keeps its first error, so that a change reads
// as a list of statements.
type batch struct {
	ctx   context.Context
	store *Store
	tx    transaction
	err   error
	// committed runs once the change is certain.
	committed []func()
}

// write commits what fill adds, or nothing. No caller's context can cut it
// short: a stop must be logged too.
func (s *Store) write(fill func(*batch)) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	b := &batch{ctx: context.Background(), store: s, tx: &s.writes}
	b.exec(`BEGIN IMMEDIATE`)
	if b.err == nil {
		fill(b)
		b.exec(`COMMIT`)
	}
	var failure error
	if b.err != nil {
		_, _ = b.tx.ExecContext(b.ctx, `ROLLBACK`) // SQLite may have rolled back already
		s.screenshotBytes = -1
		failure = s.explainWrite(b.err)
	} else {
		for _, done := range b.committed {
			done()
		}
	}
	s.notifyReaders(failure)
	return failure
}

// Arguments of a statement that are not plain text.
type (
	// jsonText is masked value by value, as its escapes could hide a secret and a mark could break them.
	jsonText []byte
	// maskedText has been masked already.
	maskedText string
)

// exec runs a statement with all its text masked, and returns the new row's ID.
func (b *batch) exec(query string, args ...any) (id int64) {
	if b.err != nil {
		return 0
	}
	for i, arg := range args {
		switch text := arg.(type) {
		case string:
			args[i] = b.store.options.Mask(text)
		case jsonText:
			args[i] = string(redact.JSON(text, b.store.options.Mask))
		}
	}
	var result sql.Result
	result, b.err = b.tx.ExecContext(b.ctx, query, args...)
	if b.err == nil {
		id, b.err = result.LastInsertId()
	}
	return id
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// transaction is the writer's, or a migration's.
type transaction interface {
	querier
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// collect reads every row of a query. The list is never nil, so that it encodes as [].
func collect[T any](ctx context.Context, db querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, explain(err)
	}
	defer rows.Close()
	list := []T{}
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, explain(rows.Err())
}

// first reads the one row of a query, or returns ErrNotFound.
func first[T any](ctx context.Context, db querier, scan func(*sql.Rows, *T) error, query string, args ...any) (item T, err error) {
	list, err := collect(ctx, db, scan, query, args...)
	if err != nil {
		return item, err
	}
	if len(list) == 0 {
		return item, ErrNotFound
	}
	return list[0], nil
}

func scanValue[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }

// unixMicros scans a time column; NULL leaves the zero time.
type unixMicros time.Time

func (m *unixMicros) Scan(value any) error {
	if n, ok := value.(int64); ok {
		*m = unixMicros(time.UnixMicro(n))
	}
	return nil
}
