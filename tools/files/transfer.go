package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reins/control/proc"
	"reins/hitl"
	"reins/tools"
	"reins/tools/textfile"
)

// Transfer is a path that another tool copies a file from or to, under the same scopes as the file tools.
type Transfer struct {
	Path string
	// Kind is hitl.Read for a file to copy from, and hitl.Files for a new file, or a folder, to copy to.
	Kind hitl.Scope
}

// Check refuses what cannot be a path.
func (t Transfer) Check() error { return textfile.Target{Path: t.Path}.CheckPath() }

// Scope returns what the transfer needs consent for. It fails early for one that cannot work.
func (t Transfer) Scope(env *tools.Env) (hitl.Scope, error) {
	scopes, err := textfile.Target{Path: t.Path}.ScopesAs(env, hitl.Read) // which allows a folder
	if err != nil {
		return "", err
	}
	path := scopes[0].Detail()
	info, err := env.Resources.World().Stat(path)
	switch {
	case t.Kind == hitl.Files && err == nil && !info.IsDir():
		return "", t.failure(errExists)
	case t.Kind == hitl.Read && err == nil && info.IsDir():
		return "", fmt.Errorf("%s is a folder", t.Path)
	}
	return t.Kind.Narrowed(path), nil
}

var errExists = errors.New("it exists already, and is not overwritten: choose another name")

func (t Transfer) failure(err error) error {
	return fmt.Errorf("%s: %w", t.Path, textfile.WithoutPath(err))
}

// agreed returns the real path, unless a link has changed since the call was allowed.
func (t Transfer) agreed(env *tools.Env) (string, error) {
	path := env.Resources.World().Real(env.Dir, t.Path)
	if !slices.Contains(env.Scopes, t.Kind.Narrowed(path)) {
		return "", fmt.Errorf("%s now leads to %s, which was not allowed", t.Path, path)
	}
	return path, nil
}

// CopyInto copies the file into a folder, under the name that it was given by, and returns the copy's path.
func (t Transfer) CopyInto(ctx context.Context, env *tools.Env, folder string) (string, error) {
	path, err := t.agreed(env)
	if err != nil {
		return "", err
	}
	copied := filepath.Join(folder, filepath.Base(t.Path))
	if err := copyToNew(ctx, env.Resources.World(), path, copied); err != nil {
		return "", t.failure(err)
	}
	return copied, nil
}

// CopyFrom makes the path a copy of source, and returns where that is. It overwrites nothing.
// In a folder the copy takes the suggested name, with a number added if that is taken.
func (t Transfer) CopyFrom(ctx context.Context, env *tools.Env, source, suggested string) (string, error) {
	agreed, err := t.agreed(env)
	if err != nil {
		return "", err
	}
	world := env.Resources.World()
	info, err := world.Stat(agreed)
	isFolder := err == nil && info.IsDir() || os.IsPathSeparator(t.Path[len(t.Path)-1])
	for number := 1; ; number++ {
		path := agreed
		if isFolder {
			path = filepath.Join(agreed, numbered(suggested, number))
		}
		if err := world.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return "", t.failure(err)
		}
		switch err := copyToNew(ctx, world, source, path); {
		case err == nil:
			return path, nil
		case !errors.Is(err, errExists) || !isFolder:
			return "", t.failure(err)
		}
	}
}

// numbered makes a stranger's suggestion the name of a file that is neither hidden nor in another folder.
func numbered(suggested string, number int) string {
	name := cmp.Or(strings.TrimLeft(filepath.Base(suggested), `./\`), "download")
	if number == 1 {
		return name
	}
	extension := filepath.Ext(name)
	return fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), number, extension)
}

// copyToNew leaves no part of a file behind if it fails or is stopped.
func copyToNew(ctx context.Context, world proc.Files, from, to string) error {
	source, _, err := textfile.OpenRegular(world, from, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := world.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return errExists
	}
	if err != nil {
		return err
	}
	for err == nil {
		_, err = io.CopyN(copied, source, 4<<20)
		err = cmp.Or(context.Cause(ctx), err)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err := errors.Join(err, copied.Close()); err != nil {
		return errors.Join(err, world.Remove(to))
	}
	return nil
}
