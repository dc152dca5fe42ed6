//go:build chores

package chores

import (
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestAFileManagerFilesAnInvoiceInANewFolder(t *testing.T) {
	o := newOffice(t)
	scan := o.write("inbox/scan0001.txt", "invoice")
	o.write("inbox/notes.txt", "notes")

	rig.Contains(t, o.call("launch", `{"command":"thunar","args":[%q]}`, o.path("inbox")), "inbox")
	o.batch("screen", key("ctrl+shift+n"), awaitWindow("Create New Folder"), typed("Rechnungen 2027"), key("enter"))
	rig.Contains(t, o.call("elements", `{}`), "Rechnungen 2027", "notes.txt")
	o.batch("screen", click("scan0001.txt"), key("f2"), awaitWindow("Rename"), key("ctrl+a"), typed("Müller.txt"), key("enter"))
	o.batch("screen", click("Müller.txt"), key("ctrl+x"), step("click", `{"label":"Rechnungen 2027","count":2}`), key("ctrl+v"))

	rig.Equal(t, "the filed invoice", rig.MustRead(t, o.path("inbox/Rechnungen 2027/Müller.txt")), "invoice")
	rig.Equal(t, "the other file", rig.MustRead(t, o.path("inbox/notes.txt")), "notes")
	rig.Missing(t, scan)
	rig.Missing(t, o.path("inbox/Müller.txt"))
	o.report()
}

func TestATerminalRunsCommandsAndIsReadPastItsTop(t *testing.T) {
	o := newOffice(t, "SHELL=/bin/bash")

	o.call("launch", `{"command":"xfce4-terminal","cwd":%q}`, o.home)
	o.call("type", `{"text":%q}`, "seq -f 'line %g' 200 | tee lines.txt\nwc -l < lines.txt > 'Zählung.txt'\n")
	rig.Contains(t, o.call("read", `{}`), "line 1\n", "line 200\n")

	rig.Equal(t, "the count", rig.MustRead(t, o.path("Zählung.txt")), "200\n")
	o.report()
}
