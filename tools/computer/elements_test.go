package computer

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"reins/tools/desktop"
	"reins/tools/tooltest"
)

func TestALongListSaysThatItIsCutAndAQueryFindsTheRest(t *testing.T) {
	desk, env := tooltest.NewDesktop(t)
	all := []desktop.Element{{Role: "panel", Name: "Frame", Bounds: image.Rect(0, 0, 400, 400)}}
	for i := range 250 {
		all = append(all, desktop.Element{Role: desktop.RoleButton, Name: fmt.Sprint("Key ", i), Bounds: image.Rect(0, i, 40, i+1)})
	}
	desk.Open(desktop.Window{Title: "Keys", Bounds: image.Rect(0, 0, 400, 400)}).SetElements(all...)
	for args, want := range map[string]string{
		`{}`: "[Cut: 50 more", `{"query":"KEY 249"}`: `[1] button "Key 249"`, `{"query":"lock"}`: "No element in view has that text.",
	} {
		list, err := tooltest.Call(tooltest.RunContext(t), env, elementsTool(), args)
		if err != nil || !strings.Contains(list, want) || strings.Contains(list, "panel") {
			t.Errorf("%s gives %v:\n%s", args, err, list)
		}
	}
}
