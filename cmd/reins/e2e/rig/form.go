package rig

import (
	"embed"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"reins/tools/desktop"
	"reins/tools/desktop/atspi"
)

//go:embed forms
var forms embed.FS

// Awkward is text that layouts disagree about, or do not have.
var Awkward = func() string {
	var text strings.Builder
	for r := ' '; r <= '~'; r++ {
		text.WriteRune(r)
	}
	text.WriteString("\nÄäÖöÜüß éèêÉ Čč € Привет, мир! αβγ\t👩‍👩‍👧 aa AA\n")
	for r := '一'; r < '一'+300; r++ {
		text.WriteRune(r)
	}
	return text.String() + "\n"
}()

// Toolkits are those whose form has an accessibility tree.
var Toolkits = []string{"gtk", "qt", "chromium"}

// Form is one small application, written in each toolkit, that tells what it was given.
type Form struct {
	*Process
	Window desktop.Window
}

// Filled is what a form held when Send was pressed.
type Filled struct {
	Name, Password, Notes string
	Agree                 bool
}

// FormCommand is the command that opens a toolkit's form. A browser's writes to out.
func FormCommand(t testing.TB, toolkit string, out io.Writer) []string {
	switch toolkit {
	case "tk":
		return []string{"wish", WriteFile(t, "ledger", formSource(t, "tk.tcl"))}
	case "chromium":
		return chromiumCommand(t, servePage(t, "page.html", out).URL)
	}
	// Debian's own Python is the one that has the bindings.
	return []string{"/usr/bin/python3", WriteFile(t, toolkit+"form", formSource(t, toolkit+".py"))}
}

// Form opens a toolkit's form, with more variables if need be, and waits for its window.
func (s *Screen) Form(toolkit string, variables ...string) *Form {
	s.t.Helper()
	sent := new(Output)
	command := FormCommand(s.t, toolkit, sent)
	f := &Form{Process: Command(s.t, slices.Concat(s.Env, atspi.Variables, variables), command[0], command[1:]...)}
	f.Stdout, f.Out = sent, sent
	f.Begin()
	title := "Form"
	if toolkit == "tk" {
		title = "Ledger"
	}
	f.Window = s.AwaitWindow(title)
	return f
}

// Lines waits until the form has told of n presses, and returns all its lines.
func (f *Form) Lines(n int) []string {
	f.t.Helper()
	Eventually(f.t, "the form to be sent", func() bool { return strings.Count(f.Out.String(), "\n") >= n })
	return strings.Split(strings.TrimSuffix(f.Out.String(), "\n"), "\n")
}

// Sent returns what the form held at the nth press of Send.
func (f *Form) Sent(n int) (filled Filled) {
	f.t.Helper()
	Must(f.t, json.Unmarshal([]byte(f.Lines(n)[n-1]), &filled))
	return filled
}
