package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"reins/hitl"
	"reins/tools"
)

type read struct {
	Target
	Offset int `json:"offset,omitempty" jsonschema:"the byte to begin at, for a long file"`
	Encoded
}

func (r read) Check(tools.View) error {
	if r.Offset < 0 {
		return errors.New("offset must not be negative")
	}
	return cmp.Or(r.check(), r.checkEncoding())
}

func (r read) Describe() string { return "Read " + tools.Quote(r.Path) + r.describe() }

func (r read) Scopes(env *tools.Env) ([]hitl.Scope, error) { return r.scopes(env, hitl.Read) }

func (r read) Run(_ context.Context, env *tools.Env) (tools.Result, error) {
	return r.use(env, func(path string) (string, error) {
		if info, err := os.Lstat(path); err != nil || !info.IsDir() {
			return r.page(path)
		}
		names, err := list(path, env.Has)
		return tools.Page(names, r.Offset), err
	})
}

// list names a folder's entries, without the home's hidden ones that the run may not read.
func list(folder string, has func(hitl.Scope) bool) (string, error) {
	entries, err := os.ReadDir(folder)
	reach, leftOut := hitl.ReachOf(folder), 0
	var names strings.Builder
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case !reach.Includes(path) && !has(hitl.Read.Narrowed(path)):
			leftOut++
		case entry.IsDir():
			names.WriteString(entry.Name() + "/\n")
		default:
			names.WriteString(entry.Name() + "\n")
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(&names, "[Hidden entries left out: %d. Each needs consent of its own.]\n", leftOut)
	}
	return names.String(), err
}

// page reads no further than it shows. Its offsets count the file's text as UTF-8.
func (r read) page(path string) (string, error) {
	file, info, err := openRegular(path, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	start, _ := content.Peek(utf8.UTFMax) // a file may be shorter than any mark
	charset, err := r.charset(start)
	if err != nil {
		return "", err
	}
	_, _ = content.Discard(len(charset.mark)) // it was just seen there
	decoded := charset.codec.NewDecoder().Reader(content)

	// A few bytes before the offset are read too, as it may fall inside a character.
	skipped := max(0, r.Offset-utf8.UTFMax)
	if _, err := io.CopyN(io.Discard, decoded, int64(skipped)); err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	from := r.Offset - skipped
	data, err := io.ReadAll(io.LimitReader(decoded, int64(from+tools.MaxText+1)))
	if err != nil {
		return "", err
	}
	if len(data) < from {
		return "", errors.New("it is shorter than the offset")
	}
	end, more := len(data), ""
	if end > from+tools.MaxText {
		end = tools.RuneStart(data, from+tools.MaxText)
		more = tools.More(skipped+end, info.Size())
	}
	text := string(data[tools.RuneStart(data, from):end])
	return text + more, charset.check(text)
}
