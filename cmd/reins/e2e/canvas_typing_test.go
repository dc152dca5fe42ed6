package e2e

import (
	"fmt"
	"image"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// Gnumeric draws its grid by itself, and completes a cell from those above it.
func TestACompletionOnACanvasFailsTheScript(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := busDesk(t, image.Pt(1280, 800))
	d.Serve()
	d.screen.Start("gnumeric", "--no-splash", rig.WriteFile(t, "names.csv", "Name\nAnnabel\n"))
	window := d.screen.AwaitWindow("names.csv")
	d.Complete("wait: {for: {text: Annabel}}", "key: {keys: down, repeat: 2}", rig.Type("Marc\n"))
	// The completion comes while the application is idle, so the text is typed slowly.
	failed := d.Ended(d.Script(`type: {text: "Ann\n", delay_ms: 400}`), "failed/error")
	rig.Contains(t, failed.Detail, `"Ann" was typed, and became "Anna`)

	middle := window.Bounds.Min.Add(window.Bounds.Size().Div(2))
	elsewhere := fmt.Sprintf("click: {x: %d, y: %d}", middle.X, middle.Y)
	rig.Contains(t, d.failure(`type: {text: Ann, delay_ms: 400}`, "wait: {ms: 400}", elsewhere), `"Ann" was typed, and became "Anna`, "this click")
	d.Complete("key: {keys: ctrl+home}", "key: {keys: down, repeat: 5}", rig.Type("Bob"), elsewhere)
}
