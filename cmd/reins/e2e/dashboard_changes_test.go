package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
)

// changeOf waits for a path in the list of changes, and returns a selector for its item.
func changeOf(page *rig.Browser, name string) string {
	page.Until(fmt.Sprintf(`Object.assign([...document.querySelectorAll("#change-list li")].find((li) => li.querySelector(".path").innerText.endsWith(%q))?.dataset ?? {}, {name: %[1]q}) &&
		$('#change-list [data-name="%[1]s"]')`, name))
	return fmt.Sprintf(`#change-list [data-name=%q]`, name)
}

func TestChangesAreReviewedOnThePage(t *testing.T) {
	t.Parallel()
	const tidy = `echo '<b>more</b>' >> edit; rm gone; mv move moved; echo task > both; echo new > "$OTHER/new"`
	other := t.TempDir()
	model := modeltest.Start(t, calls(function("shell", fmt.Sprintf(`{"command":%q,"env":{"OTHER":%q}}`, tidy, other))), finished)
	d := &reviewDesk{Reins: rig.NewHome(t, rig.Environ(t), "").WithModel(model).Serve(), t: t, folder: t.TempDir()}
	for name, text := range map[string]string{"edit": "one\n", "gone": "two\n", "move": "three\n", "both": "four\n"} {
		d.write(name, text)
	}
	page := d.Browse("")
	page.Until(`$("#model").value`)
	pick(page, "#desktop", "sandbox")
	page.Click("#sandbox-folder")
	page.Type(d.folder + kb.Enter + other)
	page.Click("#goal")
	page.Type("Tidy up")
	page.Click("#start")

	page.Shows("#changes", "5 changes to review", "1 deleted, 1 renamed, 2 changed, 1 added")
	page.Shows("#history", "5 changes to review")
	page.Shows("#change-list li", "Deleted", "gone")
	d.write("both", "mine\n")
	page.Reload()
	page.Shows(changeOf(page, "both"), "Keep would leave this alone")
	page.Click(changeOf(page, "edit") + " button")
	page.Shows(".diff .added", "+<b>more</b>")
	page.Audit("changes")

	page.Click(changeOf(page, "gone") + " input")
	page.Shows("#keep-changes", "Keep 4 of 5")
	page.Click("#keep-changes")
	page.Shows("#changes", "Kept 3 changes", "Left alone", d.path("both"), "2 changes to review", "Keep 1 of 2")
	rig.Equal(t, "after keeping some", d.holds()+" "+rig.ReadFile(filepath.Join(other, "new")), "both=mine edit=one\n<b>more</b> gone=two moved=three new\n")

	page.Click("#delete")
	page.Shows("#confirm-delete", "2 changes that you have not kept")
	page.Click("#keep")
	page.Click("#discard")
	page.Click("#really-discard")
	page.Shows("#changes", "Discarded 2 changes")
	page.Until(`!$("#history").innerText.includes("to review")`)
	page.Click("#undo")
	page.Shows("#changes", "Restored")
	rig.Equal(t, "after undoing", d.holds(), "both=mine edit=one gone=two move=three")
}

func TestALongListOfChangesIsWholeAndGoesWithItsTask(t *testing.T) {
	t.Parallel()
	d := newReviewDesk(t, "", map[string]string{"z": "last by name\n"})
	id := d.inSandbox(false, "rm z; mkdir made; cd made; seq 1000 2999 | xargs touch")
	d.Ended(id, "completed")
	page := d.Browse(id)
	page.Shows("#change-list li", "Deleted")
	page.Until(`($("#change-list").scrollTop = 1e9, $("#change-list").innerText.includes("made/2999"))`)
	page.Click("#delete")
	page.Click("#really-delete")
	page.Shows("#past", "No tasks yet")
	rig.Equal(t, "the folder", d.holds(), "z=last by name")
}

func TestUndoOnThePageNamesWhatItCannotTakeBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	file := rig.WriteFile(t, "note", "before")
	id := d.Submit(agent.Request{Allow: []string{"input", "files:" + filepath.Dir(file)},
		Script: rig.Steps(t, fmt.Sprintf("write_file: {path: %q, content: after}", file), rig.Type("typed"))})
	d.Ended(id, "completed")
	page := d.Browse(id)
	afterOwnInput()
	page.Click("#undo")
	page.Shows("#changes", "Restored 1 path", "Cannot be taken back", `Step 2, Type "typed"`)
	rig.Equal(t, "the file", rig.ReadFile(file), "before")
	page.Until(`$("#undo").hidden`)
	page.Shot("undone")
}
