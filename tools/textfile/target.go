// Package textfile is what file tools and conditions share: naming a file under consent, opening it, and its encoding.
package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"reins/control/proc"
	"reins/control/userpath"
	"reins/hitl"
	"reins/tools"
)

// ErrNotRegular refuses a folder, a pipe, a device or a link.
var ErrNotRegular = errors.New("it is not a plain file")

// Target is the argument that names a file.
type Target struct {
	Path string `json:"path" jsonschema:"full, or from the task's folder"`
}

// CheckPath refuses a path that no file can have.
func (t Target) CheckPath() error {
	if t.Path == "" || strings.Contains(t.Path, "\x00") {
		return errors.New("path is empty, or holds a NUL")
	}
	return nil
}

// ScopesAs asks for the one path. Every link is followed, so that consent is asked for where the file really is.
func (t Target) ScopesAs(env *tools.Env, kind hitl.Scope) ([]hitl.Scope, error) {
	path := env.Resources.World().Real(env.Dir, t.Path)
	if userpath.Within(path, userpath.Real("", env.Resources.Home)) {
		return nil, fmt.Errorf("%s is in reins's own folder, which no grant covers", t.Path)
	}
	// A write to a folder can only fail, but a grant for it would cover all below.
	if info, err := env.Resources.World().Stat(path); kind == hitl.Files && err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder", t.Path)
	}
	return []hitl.Scope{kind.Narrowed(path)}, nil
}

// Use runs work on the path that was agreed to, unless a link has changed since, and names the file in any error.
func (t Target) Use(env *tools.Env, work func(path string) (string, error)) (tools.Result, error) {
	agreed := env.Scopes[0].Detail()
	if now := env.Resources.World().Real(env.Dir, t.Path); now != agreed {
		return tools.Result{}, fmt.Errorf("%s now leads to %s, and not to %s, which was allowed", t.Path, now, agreed)
	}
	text, err := work(agreed)
	switch sandbox := env.Resources.Sandbox(); {
	case sandbox == nil:
	case errors.Is(err, fs.ErrNotExist):
		err = cmp.Or(sandbox.Outside(agreed), err)
	case errors.Is(err, syscall.EOVERFLOW):
		err = tools.ErrForeign
	}
	if err != nil {
		return tools.Result{}, fmt.Errorf("%s: %w", t.Path, WithoutPath(err))
	}
	return tools.Result{Text: text}, nil
}

// WithoutPath drops the system call and the path, which may be a draft's, from a system error.
func WithoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// OpenRegular refuses a pipe or a device, whose opening could wait for ever or
// have effects, and a link that has just taken the file's place.
func OpenRegular(world proc.Files, path string, flag int) (*os.File, fs.FileInfo, error) {
	named, err := world.Lstat(path)
	if err != nil {
		return nil, nil, err
	}
	if !named.Mode().IsRegular() {
		return nil, nil, ErrNotRegular
	}
	file, err := world.OpenFile(path, flag, 0)
	if err != nil {
		return nil, nil, err
	}
	opened, err := file.Stat()
	if err == nil && !os.SameFile(named, opened) {
		err = errors.New("another program has just replaced it: try again")
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, opened, nil
}
