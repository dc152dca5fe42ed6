package rig

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const noTips = `<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Save/Document"><prop oor:name="WarnAlienFormat"><value>false</value></prop></item></oor:items>`

// Writer is an empty document in LibreOffice Writer, which can be read while keys still wait for it.
type Writer struct {
	t       testing.TB
	ask     io.Writer
	answers *bufio.Reader
}

// StartWriter starts Writer with its GTK 3 plug-in and a profile of its own. Its window's title holds "Untitled".
func StartWriter(t testing.TB, env []string) *Writer {
	t.Helper()
	pipe := rand.Text()
	startOffice(t, env, "--writer", "--accept=pipe,name="+pipe+";urp;")
	reader := Command(t, env, "/usr/bin/python3", "-c", formSource(t, "writer.py"), pipe)
	reader.Stdout = nil
	ask, err := reader.StdinPipe()
	Must(t, err)
	answers, err := reader.StdoutPipe()
	Must(t, err)
	reader.Begin()
	return &Writer{t: t, ask: ask, answers: bufio.NewReader(answers)}
}

func startOffice(t testing.TB, env []string, args ...string) {
	profile := ShortTempDir(t)
	Must(t, os.Mkdir(filepath.Join(profile, "user"), 0o700))
	Must(t, os.WriteFile(filepath.Join(profile, "user", "registrymodifications.xcu"), []byte(noTips), 0o600))
	args = append(args, "--norestore", "--nologo", "-env:UserInstallation=file://"+profile)
	Command(t, append(slices.Clone(env), "SAL_USE_VCLPLUGIN=gtk3"), "soffice", args...).Begin()
}

// Text returns what the document holds now.
func (w *Writer) Text() (text string) {
	w.t.Helper()
	_, err := fmt.Fprintln(w.ask)
	Must(w.t, err)
	line, err := w.answers.ReadBytes('\n')
	Must(w.t, err)
	Must(w.t, json.Unmarshal(line, &text))
	return text
}
