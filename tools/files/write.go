package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"reins/tools"
)

// largestEdit is the size of file that edit_file takes into memory.
const largestEdit = 32 << 20

type write struct {
	Target
	Content string `json:"content" jsonschema:"the file's whole new text"`
}

func (w write) Check(tools.View) error { return w.check() }

func (w write) Describe() string {
	return fmt.Sprintf("Write to %q: %s", w.Path, tools.Quote(w.Content))
}

func (w write) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	root, name, err := w.open(env, true)
	if err != nil {
		return tools.Result{}, err
	}
	defer root.Close()
	if err := w.replace(ctx, root, name, w.Content); err != nil {
		return tools.Result{}, w.explain(err)
	}
	return tools.Result{Text: fmt.Sprintf("Wrote %d bytes", len(w.Content))}, nil
}

// replace leaves the old file or the new one, whatever happens, and keeps its mode.
func (t Target) replace(ctx context.Context, root *os.Root, name, content string) error {
	old, err := root.Stat(name)
	if err == nil {
		err = t.writable(root, name, old)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft := filepath.Join(filepath.Dir(name), ".reins-"+rand.Text()[:8])
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = file.WriteString(content)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil && ctx.Err() != nil {
		err = fmt.Errorf("%w; the file is as it was", context.Cause(ctx))
	}
	if err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}

// writable keeps a rename from getting round a file's own protection.
func (t Target) writable(root *os.Root, name string, info fs.FileInfo) error {
	if err := t.plain(info); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

type edit struct {
	Target
	Old string `json:"old" jsonschema:"the text to replace; it must stand once, unless all is set"`
	New string `json:"new" jsonschema:"the text to put in its place"`
	All bool   `json:"all,omitempty" jsonschema:"replace it wherever it stands"`
}

func (e edit) Check(tools.View) error {
	if e.Old == "" {
		return errors.New("old is empty")
	}
	return e.check()
}

func (e edit) Describe() string {
	return fmt.Sprintf("In %q, replace %s%s with %s", e.Path, map[bool]string{true: "every "}[e.All], tools.Quote(e.Old), tools.Quote(e.New))
}

func (e edit) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	root, name, err := e.open(env, false)
	if err != nil {
		return tools.Result{}, err
	}
	defer root.Close()
	text, err := e.load(root, name)
	if err != nil {
		return tools.Result{}, e.explain(err)
	}
	// A file with Windows line ends keeps them.
	if ends := strings.Count(text, "\r\n"); ends > 0 && ends == strings.Count(text, "\n") {
		toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		e.Old, e.New = toCRLF.Replace(e.Old), toCRLF.Replace(e.New)
	}
	count := strings.Count(text, e.Old)
	switch {
	case count == 0:
		err = fmt.Errorf("%s does not hold that text, as UTF-8: read it again", e.Path)
	case count > 1 && !e.All:
		err = fmt.Errorf("%s holds that text %d times: give more of it, or set all", e.Path, count)
	case len(text)+count*(len(e.New)-len(e.Old)) > 2*largestEdit:
		err = fmt.Errorf("%s would grow past %d MiB", e.Path, 2*largestEdit>>20)
	default:
		err = e.replace(ctx, root, name, strings.ReplaceAll(text, e.Old, e.New))
	}
	if err != nil {
		return tools.Result{}, e.explain(err)
	}
	return tools.Result{Text: fmt.Sprintf("Replaced %d", count)}, nil
}

func (e edit) load(root *os.Root, name string) (string, error) {
	info, err := root.Stat(name)
	if err == nil {
		err = e.plain(info)
	}
	if err == nil && info.Size() > largestEdit {
		err = fmt.Errorf("%s is larger than %d MiB", e.Path, largestEdit>>20)
	}
	if err != nil {
		return "", err
	}
	data, err := root.ReadFile(name)
	return string(data), err
}
