package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"reins/control/proc"
	"reins/hitl"
	"reins/tools"
	"reins/tools/textfile"
)

// maxEditBytes is the size of file that edit_file takes into memory.
const maxEditBytes = 32 << 20

type edit struct {
	textfile.Target
	Old string `json:"old" jsonschema:"the text to replace; it must stand once, unless all is set"`
	New string `json:"new" jsonschema:"the text to put in its place"`
	All bool   `json:"all,omitempty" jsonschema:"replace it wherever it stands"`
	textfile.Encoded
}

func (e edit) Check(tools.View) error {
	if e.Old == "" {
		return errors.New("old is empty")
	}
	return cmp.Or(e.CheckPath(), e.CheckEncoding())
}

func (e edit) Describe() string {
	old := tools.Quote(e.Old)
	if e.All {
		old = "every " + old
	}
	return fmt.Sprintf("In %s%s, replace %s with %s", tools.Quote(e.Path), e.DescribeEncoding(), old, tools.Quote(e.New))
}

func (e edit) Scopes(env *tools.Env) ([]hitl.Scope, error) { return e.ScopesAs(env, hitl.Files) }

func (e edit) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return e.Use(env, func(path string) (string, error) {
		text, charset, err := e.load(env.Resources.World(), path)
		if err != nil {
			return "", err
		}
		text, count, err := e.apply(text)
		if err != nil {
			return "", err
		}
		data, err := charset.Encode(text)
		if err != nil {
			return "", err
		}
		if err := backUp(env.Resources, path, data); err != nil {
			return "", err
		}
		return fmt.Sprintf("Replaced %d", count), save(ctx, env.Resources, path, data)
	})
}

func (e edit) load(world proc.Files, path string) (string, textfile.Charset, error) {
	file, info, err := textfile.OpenRegular(world, path, os.O_RDONLY)
	if err != nil {
		return "", textfile.Charset{}, err
	}
	defer file.Close()
	if info.Size() > maxEditBytes {
		return "", textfile.Charset{}, fmt.Errorf("it is larger than %d MiB", maxEditBytes>>20)
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return "", textfile.Charset{}, err
	}
	found, err := e.Charset(data)
	if err != nil {
		return "", textfile.Charset{}, err
	}
	text, err := found.Decode(data)
	return text, found, err
}

func (e edit) apply(text string) (edited string, count int, err error) {
	old, replacement := e.Old, e.New
	if end := windowsOrMacLineEnd(text); end != "" {
		inFilesWay := strings.NewReplacer("\r\n", end, "\n", end)
		old, replacement = inFilesWay.Replace(old), inFilesWay.Replace(replacement)
	}
	count = strings.Count(text, old)
	switch {
	case count == 0:
		return "", 0, errors.New("it does not hold that text: read it again")
	// Count would miss a second place that overlaps the first.
	case !e.All && strings.Index(text, old) != strings.LastIndex(text, old):
		return "", 0, fmt.Errorf("it holds that text %d times: give more of it, or set all", max(count, 2))
	case len(text)+count*(len(replacement)-len(old)) > 2*maxEditBytes:
		return "", 0, fmt.Errorf("it would grow past %d MiB", 2*maxEditBytes>>20)
	}
	return strings.ReplaceAll(text, old, replacement), count, nil
}

// windowsOrMacLineEnd returns CRLF or CR if every line of text ends so, and else "".
func windowsOrMacLineEnd(text string) string {
	feeds := strings.Count(text, "\n")
	switch {
	case feeds > 0 && feeds == strings.Count(text, "\r\n"):
		return "\r\n"
	case feeds == 0 && strings.Contains(text, "\r"):
		return "\r"
	}
	return ""
}
