package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// preparer is a database or one of its connections.
type preparer interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// statements prepares each query once, as parsing a short one costs as much as running it. A query must hold no values.
type statements struct {
	source   preparer
	prepared sync.Map // of *sql.Stmt by query
}

func (s *statements) get(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, found := s.prepared.Load(query); found {
		return known.(*sql.Stmt), nil
	}
	statement, err := s.source.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if known, found := s.prepared.LoadOrStore(query, statement); found {
		return known.(*sql.Stmt), statement.Close() //nolint:sqlclosecheck // another caller was quicker
	}
	return statement, nil
}

func (s *statements) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := s.get(ctx, query) //nolint:sqlclosecheck // it is kept
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (s *statements) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := s.get(ctx, query) //nolint:sqlclosecheck // it is kept
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (s *statements) close() (err error) {
	for _, statement := range s.prepared.Range {
		err = errors.Join(err, statement.(*sql.Stmt).Close())
	}
	return err
}
