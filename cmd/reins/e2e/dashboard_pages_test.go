package e2e

import (
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestTheFocusFollowsThePageAndErrorsStayBehind(t *testing.T) {
	t.Parallel()
	r := rig.NewHome(t, rig.Environ(t), "").Serve()
	page := r.Browse("nosuchtask")
	page.Shows("#problem", "nosuchtask")
	for _, name := range []string{"scripts", "fleet", "settings"} {
		page.Eval(`$("#pages [data-page=` + name + `]").focus()`)
		page.Type("\r")
		page.Until(`document.activeElement.closest(".page")?.dataset.page === "` + name + `"`)
		rig.Equal(t, "the error", page.Text("#problem"), "")
	}
	page.Click("#new")
	page.Until(`document.activeElement.id === "goal"`)
	page.Type("a draft")
	page.Reload()
	rig.Equal(t, "the goal", page.Eval(`$("#goal").value`), "a draft")
	page.Audit("home")
}
