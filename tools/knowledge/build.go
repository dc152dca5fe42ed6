package knowledge

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/control"
	"reins/control/userpath"
	"reins/hitl"
	"reins/tools"
)

const (
	passageBytes = 1500
	maxFileBytes = 16 << 20
)

// builder fills an index from a folder. It follows no link, and enters no hidden folder.
type builder struct {
	ctx       context.Context
	resources *tools.RunResources
	home      string // reins's own folder, with its links followed
	reach     hitl.Reach
	root      *os.Root
	insert    *sql.Stmt
	skipped   []string
}

func build(ctx context.Context, resources *tools.RunResources) (_ *sql.DB, note string, err error) {
	// With no name, SQLite keeps it in a file that it has already deleted.
	db, err := sql.Open("sqlite", "")
	if err != nil {
		return nil, "", err
	}
	db.SetMaxOpenConns(1)
	b := &builder{ctx: ctx, resources: resources, home: userpath.Real("", resources.Home), reach: hitl.ReachOf(resources.Knowledge)}
	if err := b.fill(db); err != nil {
		_ = db.Close()
		return nil, "", cmp.Or(context.Cause(ctx), fmt.Errorf("the documents cannot be searched: %w", err))
	}
	if n := len(b.skipped); n > 0 {
		note = fmt.Sprintf("[%d files were not searched, being unreadable, over %d MiB or not UTF-8 text, such as %q.]", n, maxFileBytes>>20, b.skipped[:min(n, 3)])
	}
	return db, note, nil
}

func (b *builder) fill(db *sql.DB) (err error) {
	b.root, err = os.OpenRoot(b.resources.Knowledge)
	if err != nil {
		return err
	}
	defer b.root.Close()
	tx, err := db.BeginTx(b.ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // nothing to do after a commit
	_, err = tx.ExecContext(b.ctx, `CREATE VIRTUAL TABLE passages USING fts5(words, place UNINDEXED, text UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')`)
	if err != nil {
		return err
	}
	b.insert, err = tx.PrepareContext(b.ctx, `INSERT INTO passages VALUES (?, ?, ?)`)
	if err != nil {
		return err
	}
	defer b.insert.Close()
	if err := fs.WalkDir(b.root.FS(), ".", b.visit); err != nil {
		return err
	}
	return tx.Commit()
}

func (b *builder) visit(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		b.skipped = append(b.skipped, name)
	case entry.IsDir():
		if b.excludes(name) {
			return fs.SkipDir
		}
	case !b.excludes(name):
		if text, ok := b.read(name, entry); ok {
			return b.add(name, text)
		}
		b.skipped = append(b.skipped, name)
	}
	return context.Cause(b.ctx)
}

// excludes reports whether an entry is hidden, is reins's own, or is beyond what naming the folder allows.
func (b *builder) excludes(name string) bool {
	path := filepath.Join(b.resources.Knowledge, name)
	hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
	return hidden || userpath.Within(path, b.home) || !b.reach.Includes(path)
}

func (b *builder) read(name string, entry fs.DirEntry) (text string, ok bool) {
	if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", false
	}
	data, err := b.root.ReadFile(name)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return string(data), err == nil && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0
}

// add cuts a file into passages, at a paragraph's or a line's end where there is one.
func (b *builder) add(name, text string) error {
	for line := 1; text != ""; {
		end := len(text)
		if end > passageBytes {
			end = tools.RuneStart(text, passageBytes)
			for _, gap := range []string{"\n\n", "\n", "。", " "} {
				if at := strings.LastIndex(text[:end], gap); at > passageBytes/3 {
					end = at + len(gap)
					break
				}
			}
		}
		passage := text[:end]
		if _, err := b.insert.ExecContext(b.ctx, spaced(passage), fmt.Sprint(name, ":", line), strings.ReplaceAll(passage, "\r\n", "\n")); err != nil {
			return err
		}
		line, text = line+strings.Count(passage, "\n"), text[end:]
	}
	control.ResetClocks(b.ctx)
	return context.Cause(b.ctx)
}
