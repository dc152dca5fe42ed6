package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// Thunar draws its icons by itself, and those of one kind all look the same.
func TestAClickOnAFilesIconIsReplayedOnThatFileWhereverItIs(t *testing.T) {
	t.Parallel()
	d, dir := busDesk(t, image.Pt(1280, 800)), filepath.Join(rig.ShortTempDir(t), "inbox")
	d.Serve()
	for _, name := range []string{"letters", "orders"} {
		rig.Must(t, os.MkdirAll(filepath.Join(dir, name), 0o700))
	}
	d.screen.Start("thunar", dir)
	var name image.Point
	_, err := fmt.Sscanf(d.Complete("wait: {for: {text: orders}}").Steps[0].Output, "It is at %d,%d.", &name.X, &name.Y)
	rig.Must(t, err)
	id := d.Complete(fmt.Sprintf("click: {x: %d, y: %d, count: 2}", name.X, name.Y-35), "wait: {for: {window: orders}}").ID
	script := d.CLI("export", id).Succeed()
	rig.Contains(t, script, "click: {label: orders, ")

	rig.Must(t, os.Mkdir(filepath.Join(dir, "archive"), 0o700))
	d.Complete("key: {keys: alt+up}", "wait: {for: {text: archive}}")
	d.CLI("run", "--script", rig.WriteFile(t, "open.yaml", script), "--allow", "input").Succeed()
	rig.Contains(t, d.screen.Titles(), "orders")
}
