package e2e

import (
	"encoding/base64"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop"
	"reins/tools/picture"
)

// timeSteps runs one step many times, and reports how long each took by the log's own times.
func (d desk) timeSteps(b *testing.B, step string, times int) {
	var took rig.Samples
	for _, done := range d.Complete(slices.Repeat([]string{step}, times+1)...).Steps[1:] {
		took.AddTime(done.FinishedAt.Sub(done.StartedAt))
	}
	took.Report(b, "ms")
}

// BenchmarkElements lists an editor, and each toolkit's form with its 5,000 items.
func BenchmarkElements(b *testing.B) {
	b.Run("mousepad", func(b *testing.B) {
		d := busDesk(b, fullHD)
		d.Serve()
		d.Complete("launch: {command: mousepad, args: [--disable-server]}", "wait: {for: {name: File}}")
		d.timeSteps(b, "elements", 50)
		d.Complete("key: {keys: ctrl+q}")
	})
	for _, toolkit := range rig.Toolkits {
		b.Run(toolkit+"-5000", func(b *testing.B) {
			d, _ := formDesk(b, toolkit)
			d.Complete(`wait: {for: {name: "Item 1"}}`)
			d.timeSteps(b, "elements", 20)
		})
	}
}

// BenchmarkImageAnchor searches all of a 1080p screen for a patch of it.
func BenchmarkImageAnchor(b *testing.B) {
	for _, name := range []string{"text", "noise"} {
		b.Run(name, func(b *testing.B) {
			d := busDesk(b, fullHD)
			d.Serve()
			d.screen.Noise()
			if name == "text" {
				coverWithText(d.screen)
			}
			var patch strings.Builder
			rig.Must(b, d.screen.Open().Capture(image.Rect(900, 800, 1028, 820), func(frame desktop.Frame) {
				patch.WriteString(base64.StdEncoding.EncodeToString(picture.Encode(frame, frame.Area.Size()).Data))
			}))
			d.timeSteps(b, fmt.Sprintf(`wait: {for: {image: "data:image/png;base64,%s"}}`, &patch), 50)
		})
	}
}

// BenchmarkSettle times the screenshot after a click on a window that answers at once.
func BenchmarkSettle(b *testing.B) {
	d, colour := benchDesk(b, 0), uint32(0)
	d.window.OnClick(func() { colour += 0x112233; go d.window.Paint(colour) })
	var took rig.Samples
	for range 20 {
		shot := lastStep(d.Complete(clickSpot, "screenshot"))
		took.AddTime(shot.FinishedAt.Sub(shot.StartedAt))
	}
	took.Report(b, "ms")
}
