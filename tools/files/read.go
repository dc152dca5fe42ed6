package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/tools"
)

type read struct {
	Target
	Offset int `json:"offset,omitempty" jsonschema:"the byte to begin at, for a long file"`
}

func (r read) Check(tools.View) error {
	if r.Offset < 0 {
		return errors.New("offset must not be negative")
	}
	return r.check()
}

func (r read) Describe() string { return fmt.Sprintf("Read %q", r.Path) }

func (r read) Run(_ context.Context, env *tools.Env) (tools.Result, error) {
	root, name, err := r.open(env, false)
	if err != nil {
		return tools.Result{}, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	var text string
	switch {
	case err != nil:
	case info.IsDir():
		text, err = list(root, name)
		text = tools.Page(text, r.Offset)
	default:
		text, err = r.page(root, name, info)
	}
	return tools.Result{Text: text}, r.explain(err)
}

func list(root *os.Root, name string) (string, error) {
	entries, err := fs.ReadDir(root.FS(), name)
	var names strings.Builder
	for _, entry := range entries {
		names.WriteString(entry.Name() + map[bool]string{true: "/"}[entry.IsDir()] + "\n")
	}
	return names.String(), err
}

// page reads no further than it shows. Its offsets count the file's text as UTF-8.
func (r read) page(root *os.Root, name string, info fs.FileInfo) (string, error) {
	if err := r.plain(info); err != nil {
		return "", err
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	if _, err := io.CopyN(io.Discard, text, int64(r.Offset)); err != nil {
		return "", fmt.Errorf("%s is shorter than the offset: %w", r.Path, err)
	}
	data, err := io.ReadAll(io.LimitReader(text, tools.MostText+1))
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s is not text", r.Path)
	}
	more := ""
	if len(data) > tools.MostText {
		data = data[:tools.RuneStart(data, tools.MostText)]
		more = tools.More(r.Offset+len(data), info.Size())
	}
	if !utf8.Valid(data) {
		more += "\n[Some bytes are not UTF-8, and show as \uFFFD.]"
	}
	return strings.ToValidUTF8(string(data), "\uFFFD") + more, err
}
