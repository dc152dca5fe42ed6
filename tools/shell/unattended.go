package shell

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// editorRefusal is a command line that stands in for an editor. Its callers add a file's name, which becomes $0.
const editorRefusal = `sh -c 'echo "reins: this command wants an editor, and nobody can type into it. ` +
	`Give the text as an argument or in a file, as with git commit -m, or keep it as it is with GIT_EDITOR=true." >&2; exit 1'`

// useEditorVariable is an editor setting for git that defers to $EDITOR.
const useEditorVariable = `edit() { eval "$EDITOR \"\$@\""; }; edit`

// unattended changes an environment so that programs fail where they would wait
// for a person. A command has no input and no terminal, which is enough for most.
func unattended(environ []string) []string {
	var gitSettings int
	var kept []string
	for _, entry := range environ {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "GIT_CONFIG_COUNT":
			gitSettings, _ = strconv.Atoi(value)
		case "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GPG_TTY":
		default:
			kept = append(kept, entry)
		}
	}
	// This goes before git's files, but a command's own `git -c core.editor=true` still counts.
	kept = append(kept, fmt.Sprintf("GIT_CONFIG_KEY_%d=core.editor", gitSettings), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", gitSettings, useEditorVariable))
	return append(kept,
		fmt.Sprint("GIT_CONFIG_COUNT=", gitSettings+1), "EDITOR="+editorRefusal, "VISUAL="+editorRefusal, "PAGER=cat", "GIT_PAGER=cat",
		// A password would otherwise be asked for in a dialog.
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
		// With this terminal type a full-screen program switches to the alternate screen: see screenWatch.
		"TERM=xterm",
	)
}

// fullScreenGrace lets an editor that was given its commands up front do them, and leave.
const fullScreenGrace = 2 * time.Second

var errFullScreen = errors.New("the command opened a full-screen program, such as an editor, and nobody can type into it: use one that needs no terminal")

// The sequences with which a program switches to a terminal's alternate screen, and back.
var (
	enterFullScreen = []byte("\x1b[?1049h")
	leaveFullScreen = []byte("\x1b[?1049l")
)

// screenWatch reads a command's output, and tells when a full-screen program begins or ends.
// An editor that is named outright, such as vim, waits for keys even if it has no terminal.
type screenWatch struct {
	// changed holds the latest state: true while such a program runs.
	changed chan bool
	tail    []byte // the end of the last write, in which a sequence may have begun
}

func newScreenWatch() *screenWatch { return &screenWatch{changed: make(chan bool, 1)} }

func (w *screenWatch) Write(data []byte) (int, error) {
	w.tail = append(w.tail, data...)
	text := w.tail
	if bytes.IndexByte(text, enterFullScreen[0]) >= 0 {
		if entered, left := bytes.LastIndex(text, enterFullScreen), bytes.LastIndex(text, leaveFullScreen); entered != left {
			w.report(entered > left)
		}
	}
	w.tail = append(w.tail[:0], text[max(0, len(text)-len(enterFullScreen)+1):]...)
	return len(data), nil
}

func (w *screenWatch) report(fullScreen bool) {
	select {
	case <-w.changed:
	default:
	}
	w.changed <- fullScreen
}
