// Package demo is a first task that needs no key: a note, written in a real editor. A second one works in a sandbox.
package demo

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/tools/computer"
)

//go:embed demo.yaml
var source string

var editor = map[string]struct{ launch, save string }{
	// The variable keeps the editor away from the person's own settings and open files.
	"linux":   {"{command: mousepad, args: [--disable-server, NOTE.txt], env: {GSETTINGS_BACKEND: memory}}", "ctrl+s"},
	"windows": {"{command: notepad, args: [NOTE.txt]}", "ctrl+s"},
	"darwin":  {"{command: open, args: [-e, NOTE.txt]}", "cmd+s"},
}[runtime.GOOS]

// Text is what the note must hold in the end.
const Text = "Grüße from reins: café, naïve, 你好世界, こんにちは.\n"

// Note is one run of the demo.
type Note struct {
	Request agent.Request
	Path    string
}

// Check says what the demo lacks, if anything.
func Check() error {
	if _, err := exec.LookPath("mousepad"); err != nil && runtime.GOOS == "linux" {
		return errors.New("the demo needs the text editor mousepad: on Debian or Ubuntu, run `sudo apt install mousepad`")
	}
	return nil
}

// New makes a folder for the note, and the request that writes it and reads it back.
func New(desktop string) (note Note, err error) {
	if err := Check(); err != nil {
		return note, err
	}
	dir, err := os.MkdirTemp("", "reins-demo-")
	if err != nil {
		return note, err
	}
	// The name is in the window's title, where it tells this note from an earlier one.
	name := "note-" + strings.TrimPrefix(filepath.Base(dir), "reins-demo-")
	note.Path = filepath.Join(dir, name+".txt")
	var empty []byte
	if runtime.GOOS == "windows" {
		empty = []byte("\uFEFF") // or an older Notepad would save it in a code page
	}
	if err := os.WriteFile(note.Path, empty, 0o600); err != nil {
		return note, err
	}
	note.Request = agent.Request{Allow: []string{"input", "launch", "read:" + note.Path}, Desktop: desktop, Dir: dir}
	steps := strings.NewReplacer("EDITOR", editor.launch, "SAVE", editor.save, "TEXT", strconv.Quote(Text)).Replace(source)
	note.Request.Script, err = script.Parse([]byte(strings.ReplaceAll(steps, "NOTE", name)), computer.Tools())
	note.Request.Name += " in " + note.Path
	return note, err
}
