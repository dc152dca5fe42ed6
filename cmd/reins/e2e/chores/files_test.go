//go:build chores

package chores

import (
	"fmt"
	"io/fs"
	"os"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestAFileManagerFilesAnInvoiceInANewFolder(t *testing.T) { testChore(t, thunarChore) }

func thunarChore(f folder) chore {
	f.write("inbox/scan0001.txt", "invoice")
	f.write("inbox/notes.txt", "notes")
	return chore{
		turns: []turn{{
			steps: []string{step("launch", `{"command":"thunar","args":[%q]}`, f.path("inbox"))},
			shows: []string{"inbox"},
			cua:   cuaDoes("inbox", `await launch("thunar", %q); await shown("inbox")`, f.path("inbox")),
		}, {
			steps: []string{key("ctrl+shift+n"), awaitWindow("Create New Folder"), typed("Rechnungen 2027"), key("enter")},
			read:  step("elements", `{}`),
			shows: []string{"Rechnungen 2027", "notes.txt"},
			cua:   cuaDoes("inbox", `await key("ctrl+shift+n"); await shown("Create New Folder"); await type("Rechnungen 2027\n"); await pause()`),
		}, {
			steps: []string{click("scan0001.txt"), key("f2"), awaitWindow("Rename"), key("ctrl+a"), typed("Müller.txt"), key("enter")},
			// Its tree has no icons, so it picks one by typing the start of the name.
			cua: cuaDoes("inbox", `await type("scan"); await key("escape"); await key("f2"); await shown("Rename"); await key("ctrl+a"); await type("Müller.txt\n"); await pause()`),
		}, {
			steps: []string{click("Müller.txt"), key("ctrl+x"), step("click", `{"label":"Rechnungen 2027","count":2}`), key("ctrl+v")},
			read:  readWindow,
			shows: []string{"Rechnungen 2027/", "7 bytes"},
			cua:   cuaDoes("Rechnungen 2027", `await key("ctrl+x"); await type("Rech\n"); await shown("Rechnungen 2027"); await key("ctrl+v")`).thenReads("7 bytes"),
		}},
		outcome: func() (files string) {
			rig.Must(f.test, fs.WalkDir(os.DirFS(f.home), "inbox", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					files += fmt.Sprintf("%s: %s\n", name, rig.ReadFile(f.path(name)))
				}
				return err
			}))
			return files
		},
		want: "inbox/Rechnungen 2027/Müller.txt: invoice\ninbox/notes.txt: notes\n",
	}
}

func TestATerminalRunsCommandsAndIsReadPastItsTop(t *testing.T) { testChore(t, terminalChore) }

func terminalChore(f folder) chore {
	const commands = "seq -f 'line %g' 200 | tee lines.txt\nwc -l < lines.txt > 'Zählung.txt'\n"
	lines := []string{"line 1\n", "line 200\n"}
	return chore{
		env: []string{"SHELL=/bin/bash"},
		turns: []turn{{
			steps: []string{step("launch", `{"command":"xfce4-terminal","cwd":%q}`, f.home)},
			cua:   cuaDoes("Terminal", `await launch("xfce4-terminal", "--working-directory", %q); await shown("Terminal")`, f.home),
		}, {
			steps: []string{typed(commands)},
			read:  readWindow,
			shows: lines,
			// Its tree has none of a terminal's text, and Select All takes only the lines in view. So it selects from the last line to the first, and copies.
			cua: cuaDoes("Terminal", `await cua.call("type_text", {window: "Terminal", text: %q}); await pause(); const [{x, y, height}] = await cua.listWindows();
				await cua.call("click", {scope: "desktop", x: x + 300, y: y + height - 12, count: 3}); await key("shift+home");
				await cua.call("click", {scope: "desktop", x: x + 2, y: y + 30, modifier: ["shift"]}); await key("ctrl+shift+c")`, commands).thenPastes(lines),
		}},
		outcome: func() string { return rig.ReadFile(f.path("Zählung.txt")) },
		want:    "200\n",
	}
}
