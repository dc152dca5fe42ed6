package rig

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"reins/tools/desktop/atspi"
)

// Fields is a window whose fields complete, cut, indent and correct what is typed. F5 makes it tell their values.
type Fields struct {
	t    testing.TB
	out  *Output
	read int
}

// Fields opens that window in gtk3, gtk4, qt5, chromium or firefox.
func (s *Screen) Fields(toolkit string) *Fields {
	f := &Fields{t: s.t, out: new(Output)}
	if toolkit == "chromium" || toolkit == "firefox" {
		s.ShowPage(toolkit, "fields.html", f.out)
	} else {
		family, version := toolkit[:len(toolkit)-1], toolkit[len(toolkit)-1:]+".0"
		program := Command(s.t, slices.Concat(s.Env, atspi.Variables), "/usr/bin/python3", WriteFile(s.t, "fields", formSource(s.t, "fields_"+family+".py")), version)
		program.Stdout = f.out
		program.Begin()
	}
	s.AwaitWindow("Fields")
	return f
}

// Next waits for the next report, and returns its values by their fields' names.
func (f *Fields) Next() (values map[string]string) {
	f.t.Helper()
	Eventually(f.t, "the fields' values", func() bool { return strings.Count(f.out.String(), "\n") > f.read })
	Must(f.t, json.Unmarshal([]byte(strings.Split(f.out.String(), "\n")[f.read]), &values))
	f.read++
	return values
}

// Office opens a document in LibreOffice, with its GTK 3 plug-in and a profile of its own.
func (s *Screen) Office(path string) {
	startOffice(s.t, s.Env, path)
}
