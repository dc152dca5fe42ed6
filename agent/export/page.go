package export

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"time"

	"reins/store"
	"reins/tools"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("").Funcs(template.FuncMap{
	"visible":  tools.Visible,
	"readable": tools.Readable,
	"took": func(step store.Step) time.Duration {
		return max(0, step.FinishedAt.Sub(step.StartedAt)).Round(time.Millisecond)
	},
}).Parse(pageSource))

// entry is a reply or a step, with the picture that is first shown at it.
type entry struct {
	Reply   *store.Reply
	Step    *store.Step
	Picture template.URL
	// Pictured says that the step's screenshot is on the page, here or above.
	Pictured bool
}

// Page writes a task as one page that needs no other file and runs no script.
func Page(w io.Writer, task store.TaskDetail, screenshot func(id int64) (store.Picture, error)) error {
	shown := map[int64]bool{}
	err := page.ExecuteTemplate(w, "head", task)
	for _, run := range task.Runs {
		if err == nil {
			err = page.ExecuteTemplate(w, "message", run)
		}
		for reply, step := range task.Turns(run.N) {
			e := entry{Reply: reply, Step: step}
			e.Pictured = step != nil && step.Screenshot != nil && !step.Screenshot.Pruned
			if e.Pictured && !shown[step.Screenshot.ID] && err == nil {
				var picture store.Picture
				picture, err = screenshot(step.Screenshot.ID)
				shown[step.Screenshot.ID] = true
				e.Picture = template.URL(fmt.Sprintf("data:%s;base64,%s", picture.MIME, base64.StdEncoding.EncodeToString(picture.Data)))
			}
			if err == nil {
				err = page.ExecuteTemplate(w, "entry", e)
			}
		}
		if err == nil {
			err = page.ExecuteTemplate(w, "outcome", run)
		}
	}
	return err
}
