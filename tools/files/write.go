package files

import (
	"context"
	"fmt"
	"path/filepath"

	"reins/hitl"
	"reins/tools"
	"reins/tools/textfile"
)

type write struct {
	textfile.Target
	Content string `json:"content" jsonschema:"the file's whole new text"`
}

func (w write) Check(tools.View) error { return w.CheckPath() }

func (w write) Describe() string {
	return fmt.Sprintf("Write to %s: %s", tools.Quote(w.Path), tools.Quote(w.Content))
}

func (w write) Scopes(env *tools.Env) ([]hitl.Scope, error) { return w.ScopesAs(env, hitl.Files) }

func (w write) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return w.Use(env, func(path string) (string, error) {
		if err := backUp(env.Resources, path, []byte(w.Content)); err != nil {
			return "", err
		}
		if err := env.Resources.World().MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return "", err
		}
		return fmt.Sprintf("Wrote %d bytes", len(w.Content)), save(ctx, env.Resources, path, []byte(w.Content))
	})
}
