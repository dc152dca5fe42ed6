// Package knowledge is the tool that searches the folder named for a task.
package knowledge

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // registers the driver

	"reins/tools"
)

const maxPassages = 6

type retrieve struct {
	Query string `json:"query" jsonschema:"words to look for, in any language"`
}

// Tool returns the tool. It needs no consent: the person named the folder.
func Tool() tools.Tool {
	return tools.Define[retrieve]("retrieve", "", "Search the owner's documents for this task, and get the passages that fit best.").Looking()
}

func (r retrieve) Check(tools.View) error {
	if ftsQuery(r.Query) == "" {
		return errors.New("query holds no word")
	}
	return nil
}

func (r retrieve) Describe() string { return "Search the documents for " + tools.Quote(r.Query) }

var indexes tools.PerRun[index]

// index is built by a run's first search, and ends with the run.
type index struct {
	mu   sync.Mutex
	db   *sql.DB // nil until it is whole
	note string  // on the files that were left out
}

func (r retrieve) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if env.Resources.Knowledge == "" {
		return tools.Result{}, errors.New("this task has no documents: name their folder with --knowledge")
	}
	ix := indexes.Of(env.Resources)
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.db == nil {
		db, note, err := build(ctx, env.Resources)
		if err != nil {
			return tools.Result{}, err
		}
		env.Resources.OnClose(func() { _ = db.Close() }) // it is only ever a temporary file
		ix.db, ix.note = db, note
	}
	rows, err := ix.db.QueryContext(ctx, `SELECT place, text FROM passages WHERE words MATCH ? ORDER BY rank LIMIT ?`, ftsQuery(r.Query), maxPassages)
	if err != nil {
		return tools.Result{}, err
	}
	defer rows.Close()
	var found strings.Builder
	for rows.Next() {
		var place, text string
		if err := rows.Scan(&place, &text); err != nil {
			return tools.Result{}, err
		}
		fmt.Fprintf(&found, "== %s\n%s\n\n", place, strings.TrimSpace(text))
	}
	if found.Len() == 0 {
		found.WriteString("Nothing was found.\n")
	}
	return tools.Result{Text: tools.Cap(strings.TrimSpace(found.String() + ix.note))}, rows.Err()
}
