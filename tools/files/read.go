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

	"reins/control/proc"
	"reins/hitl"
	"reins/tools"
	"reins/tools/document"
	"reins/tools/picture"
	"reins/tools/textfile"
)

// markLength is enough of a file's start to tell its kind and its encoding.
const markLength = 16

type read struct {
	textfile.Target
	Offset int `json:"offset,omitempty" jsonschema:"the byte to begin at, for a long file"`
	textfile.Encoded
}

func (r read) Check(tools.View) error {
	if r.Offset < 0 {
		return errors.New("offset must not be negative")
	}
	return cmp.Or(r.CheckPath(), r.CheckEncoding())
}

func (r read) Describe() string { return "Read " + tools.Quote(r.Path) + r.DescribeEncoding() }

func (r read) Scopes(env *tools.Env) ([]hitl.Scope, error) { return r.ScopesAs(env, hitl.Read) }

func (r read) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	var result tools.Result
	_, err := r.Use(env, func(path string) (_ string, err error) {
		if info, err := env.Resources.World().Lstat(path); err == nil && info.IsDir() {
			result, err = r.list(env.Resources.World(), path, env.Has)
			return "", err
		}
		result, err = r.file(ctx, env, path)
		return "", err
	})
	if err != nil {
		return tools.Result{}, err
	}
	return result, nil
}

func (read) HasValue() bool { return true }

// file tells a file's kind by its first bytes, as its name may mislead.
func (r read) file(ctx context.Context, env *tools.Env, path string) (tools.Result, error) {
	file, info, err := textfile.OpenRegular(env.Resources.World(), path, os.O_RDONLY)
	if err != nil {
		return tools.Result{}, err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	start, _ := content.Peek(markLength) // a file may be shorter than any mark
	isPicture := picture.Recognizes(start)
	if !isPicture && !document.Recognizes(path, start) {
		return r.page(content, start, info.Size())
	}
	if info.Size() > document.MaxBytes {
		return tools.Result{}, document.ErrTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(content, document.MaxBytes))
	if err != nil {
		return tools.Result{}, err
	}
	if isPicture {
		shown, err := picture.Read(data)
		if err != nil {
			return tools.Result{}, err
		}
		return tools.Result{Text: fmt.Sprintf("A picture of %dx%d pixels. It is not the screen.", shown.Area.Dx(), shown.Area.Dy()), Picture: shown}, nil
	}
	text, err := document.Text(ctx, env, path, data)
	return tools.Paged(text, r.Offset), err
}

// list names a folder's entries, without the home's hidden ones that the run may not read.
func (r read) list(world proc.Files, folder string, has func(hitl.Scope) bool) (tools.Result, error) {
	entries, err := world.ReadDir(folder)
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
	result := tools.Paged(names.String(), r.Offset)
	if leftOut > 0 {
		result.Value.Flaw = "hidden entries were left out"
	}
	return result, err
}

// page reads no further than it shows. Its offsets count the file's text as UTF-8.
func (r read) page(content *bufio.Reader, start []byte, size int64) (tools.Result, error) {
	charset, err := r.Charset(start)
	if err != nil {
		return tools.Result{}, err
	}
	_, _ = content.Discard(len(charset.Mark)) // it was just seen there
	decoded := charset.Codec.NewDecoder().Reader(content)

	// A few bytes before the offset are read too, as it may fall inside a character.
	skipped := max(0, r.Offset-utf8.UTFMax)
	if _, err := io.CopyN(io.Discard, decoded, int64(skipped)); err != nil && !errors.Is(err, io.EOF) {
		return tools.Result{}, err
	}
	from := r.Offset - skipped
	data, err := io.ReadAll(io.LimitReader(decoded, int64(from+tools.MaxText+1)))
	if err != nil {
		return tools.Result{}, err
	}
	if len(data) < from {
		return tools.Result{}, errors.New("it is shorter than the offset")
	}
	end, more := len(data), ""
	if end > from+tools.MaxText {
		end = tools.RuneStart(data, from+tools.MaxText)
		more = tools.More(skipped+end, size)
	}
	text := string(data[tools.RuneStart(data, from):end])
	result := tools.Result{Text: text + more, Value: tools.ValueOf(text)}
	if more != "" {
		result.Value.Flaw = tools.TooLong
	}
	return result, charset.Check(text)
}
