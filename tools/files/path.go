// Package files is the tools that read, write and edit a file in a granted folder.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"reins/hitl"
	"reins/tools"
)

// Tools returns the family.
func Tools() tools.Registry {
	return tools.Registry{
		tools.Define[read]("read_file", hitl.Files, "Read a text file, or list a folder.").Looking(),
		tools.Define[write]("write_file", hitl.Files, "Create or replace a file, and the folders above it."),
		tools.Define[edit]("edit_file", hitl.Files, "Replace exact text in a file."),
	}
}

// Target is the argument that names a file.
type Target struct {
	Path string `json:"path" jsonschema:"full, or from the task's folder"`
}

func (t Target) check() error {
	if t.Path == "" || strings.Contains(t.Path, "\x00") {
		return errors.New("path is empty, or holds a NUL")
	}
	return nil
}

// resolve follows every link, so that consent is asked for where the file really is.
func (t Target) resolve(env *tools.Env) (string, error) {
	path := hitl.RealPath(env.Dir, t.Path)
	if hitl.Within(path, hitl.RealPath("", env.Kit.Home)) {
		return "", fmt.Errorf("%s is in reins's own folder, which no grant covers", t.Path)
	}
	return path, nil
}

// Scopes asks for the file's folder.
func (t Target) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	path, err := t.resolve(env)
	if info, absent := os.Stat(path); absent != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	return []hitl.Scope{hitl.Files.Narrowed(path)}, err
}

// open returns the folder that was agreed to, and the file's name in it. The
// root keeps a link that has changed since from leading anywhere else.
func (t Target) open(env *tools.Env, create bool) (root *os.Root, name string, err error) {
	path, err := t.resolve(env)
	if err != nil {
		return nil, "", err
	}
	folder := env.Scopes[0].Detail()
	if name, err = filepath.Rel(folder, path); err != nil || !filepath.IsLocal(name) {
		return nil, "", fmt.Errorf("%s has come to lie outside %s", t.Path, folder)
	}
	if create {
		err = os.MkdirAll(folder, 0o777)
	}
	if err == nil {
		root, err = os.OpenRoot(folder)
	}
	return root, name, t.explain(err)
}

func (t Target) explain(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", t.Path, failure.Err)
	}
	return err
}

// plain refuses a pipe or a device, whose opening could wait for ever or have effects.
func (t Target) plain(info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", t.Path)
	}
	return nil
}
