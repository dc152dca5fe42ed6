package files

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"reins/hitl"
	"reins/tools"
)

type args map[string]any

func call(ctx context.Context, name string, with args) (string, error) {
	encoded, _ := json.Marshal(with)
	tool, action, err := Tools().Prepare(name, encoded, tools.View{})
	if err != nil {
		return "", err
	}
	env := &tools.Env{Resources: &tools.RunResources{Home: "/nowhere"}, Has: func(hitl.Scope) bool { return false }}
	env.Scopes, err = tool.ScopesOf(action, env)
	if err != nil {
		return "", err
	}
	result, err := action.Run(ctx, env)
	return result.Text, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func mustHold(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %+.100q (%v), want %+.100q", filepath.Base(path), got, err, want)
	}
}

func TestAnEditChangesNoOtherByteOrIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ before, old, new, encoding, after, refusal string }{
		"UTF-8 with a mark":    {before: "\ufeffa\r\nb\r\n", old: "a\nb", new: "é\nc", after: "\ufeffé\r\nc\r\n"},
		"UTF-16LE":             {before: "\xff\xfea\x00\r\x00\n\x00b\x00", old: "a", new: "é\nx", after: "\xff\xfe\xe9\x00\r\x00\n\x00x\x00\r\x00\n\x00b\x00"},
		"UTF-16BE":             {before: "\xfe\xff\x00a\x00b", old: "b", new: "😀", after: "\xfe\xff\x00a\xd8\x3d\xde\x00"},
		"mixed line ends":      {before: "a\r\nb\nc\r", old: "b", new: "x", after: "a\r\nx\nc\r"},
		"CR line ends":         {before: "a\rb\r", old: "a\nb", new: "x\ny", after: "x\ry\r"},
		"named Windows-1252":   {before: "caf\xe9 5", old: "5", new: "5€", encoding: "windows-1252", after: "caf\xe9 5\x80"},
		"unnamed Windows-1252": {before: "x\ncaf\xe9 5", old: "5", new: "5€", refusal: "line 2 of the text is not UTF-8"},
		"a lacking character":  {before: "caf\xe9 5", old: "5", new: "日", encoding: "windows-1252", refusal: "windows-1252 lacks"},
		"unmarked UTF-16":      {before: "a\x00b\x00", old: "a", new: "xy", refusal: "no byte-order mark"},
		"broken UTF-16":        {before: "\xff\xfea\x00\x3d\xd8", old: "a", new: "b", refusal: "marked as UTF-16"},
		"two spellings":        {before: "\x87\x90 a", old: "a", new: "b", encoding: "shift_jis", refusal: "other bytes"},
		"overlapping places":   {before: "aaa", old: "aa", new: "b", refusal: "2 times"},
	} {
		t.Run(name, func(t *testing.T) {
			with := args{"path": fileWith(t, c.before), "old": c.old, "new": c.new}
			if c.encoding != "" {
				with["encoding"] = c.encoding
			}
			_, err := call(t.Context(), "edit_file", with)
			if c.refusal == "" {
				must(t, err)
				mustHold(t, with["path"].(string), c.after)
				return
			}
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got the error %v, want %q", err, c.refusal)
			}
			mustHold(t, with["path"].(string), c.before)
		})
	}
}

func TestReadingGivesTheFilesTextOrFails(t *testing.T) {
	for content, want := range map[string]string{"\ufeffé\ufffd": "é\ufffd", "\xff\xfe\xe9\x00": "é", "caf\xe9": "", "\ufeffcaf\xe9": "", "\xff\xfea\x00b": ""} {
		if got, err := call(t.Context(), "read_file", args{"path": fileWith(t, content)}); got != want || (err == nil) != (want != "") {
			t.Errorf("%+q is read as %+q, %v", content, got, err)
		}
	}
	if got, err := call(t.Context(), "read_file", args{"path": fileWith(t, "caf\xe9"), "encoding": "latin1"}); got != "café" {
		t.Errorf("with its encoding named, it is read as %+q, %v", got, err)
	}
	long := fileWith(t, strings.Repeat("日", tools.MaxText/3+1)+"end")
	first, err := call(t.Context(), "read_file", args{"path": long})
	must(t, err)
	if !strings.HasSuffix(first, "日"+tools.More(tools.MaxText/3*3, tools.MaxText/3*3+6)) {
		t.Errorf("the first page ends %q", first[len(first)-80:])
	}
	if rest, err := call(t.Context(), "read_file", args{"path": long, "offset": tools.MaxText}); rest != "日end" {
		t.Errorf("from inside a character, it is read as %+q, %v", rest, err)
	}
}

func TestSavingKeepsLinksOwnerModeAndAttributes(t *testing.T) {
	for _, link := range []func(string, string) error{os.Link, os.Symlink} {
		path := fileWith(t, "one two")
		must(t, link(path, path+".link"))
		if os.Getuid() == 0 {
			must(t, os.Chown(path, 1234, 5678))
		}
		must(t, os.Chmod(path, os.ModeSetgid|0o750))
		must(t, unix.Setxattr(path, "user.tag", []byte("red"), 0))
		var before, after unix.Stat_t
		must(t, unix.Stat(path, &before))

		_, err := call(t.Context(), "edit_file", args{"path": path + ".link", "old": "two", "new": "two three"})
		must(t, err)
		mustHold(t, path, "one two three")
		_, err = call(t.Context(), "write_file", args{"path": path, "content": "1"})
		must(t, err)
		mustHold(t, path+".link", "1")

		must(t, unix.Stat(path, &after))
		if after.Uid != before.Uid || after.Gid != before.Gid || after.Mode != before.Mode || after.Nlink != before.Nlink {
			t.Errorf("the file was %+v, and is %+v", before, after)
		}
		tag := make([]byte, 3)
		if _, err := unix.Getxattr(path, "user.tag", tag); string(tag) != "red" {
			t.Errorf("its attribute is %q, %v", tag, err)
		}
	}
}

func TestAFullDiskOrAStopLeavesTheOldFile(t *testing.T) {
	alone, linked := fileWith(t, "old"), fileWith(t, "old")
	must(t, os.Link(linked, filepath.Join(t.TempDir(), "link")))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	// The limit makes a write fail half way, as a full disk does.
	const room = 1 << 20
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	for _, path := range []string{alone, linked} {
		for ctx, content := range map[context.Context]string{stopped: "new", t.Context(): strings.Repeat("x", 2*room)} {
			if _, err := call(ctx, "write_file", args{"path": path, "content": content}); err == nil || !strings.Contains(err.Error(), "as it was") {
				t.Errorf("got the error %v", err)
			}
			mustHold(t, path, "old")
			if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
				t.Errorf("the folder holds %v", entries)
			}
		}
	}
}
