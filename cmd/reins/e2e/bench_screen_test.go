package e2e

import (
	"fmt"
	"image"
	"path/filepath"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/tools/desktop"
	"reins/tools/picture"
)

// coverWithText fills a screen with a terminal's small print.
func coverWithText(screen *rig.Screen) {
	size := screen.Conn.Screen
	screen.Start("xterm", "-T", "Text", "-geometry", fmt.Sprintf("%dx%d+0+0", size.WidthInPixels/6, size.HeightInPixels/13),
		"-e", "sh", "-c", "cat *_test.go | tr -s '\\n\\t' ' '; sleep 3600")
	screen.AwaitWindow("Text")
	time.Sleep(2 * time.Second) // for it to draw
}

// BenchmarkScreenshot captures, scales and encodes a screen that has changed in
// every row, or in 100. Each side times itself in its own process, and the peer
// is nut.js with sharp, in the faster of PNG and JPEG.
func BenchmarkScreenshot(b *testing.B) {
	for _, c := range []struct {
		content string
		size    image.Point
	}{{"editor", fullHD}, {"text", fullHD}, {"noise", fullHD}, {"editor", fullHD.Mul(2)}, {"editor", fullHD.Mul(4)}} {
		b.Run(fmt.Sprint(c.content, "-", c.size.Y), func(b *testing.B) {
			screen := rig.NewScreenOf(b, c.size)
			switch c.content {
			case "text":
				coverWithText(screen)
			case "noise":
				screen.Noise()
			default:
				screen.Start("mousepad", "--disable-server", rig.WriteFile(b, "page.txt", rig.ReadFile("../../../docs/tools.md")))
				editor := fmt.Sprint(screen.AwaitWindow("page.txt").ID)
				screen.Run("xdotool", "windowmove", editor, "0", "0", "windowsize", "--sync", editor, "100%", "100%")
				time.Sleep(2 * time.Second) // for it to draw
			}
			stripe := screen.RecorderWith(rig.RecorderOptions{Popup: true, Bounds: image.Rect(0, 0, 20, c.size.Y)})
			display, size, nut := screen.Open(), picture.Fit(c.size), peerNut(b, screen)
			changed := func(rows, times int, shoot func() time.Duration) float64 {
				return median(times, func(round int) time.Duration {
					stripe.Fill(image.Rect(0, 0, 20, rows), uint32(round*5))
					return shoot()
				})
			}
			var encoder picture.Encoder
			var shot *picture.Picture
			ours := func() time.Duration {
				return timed(func() {
					rig.Must(b, display.Capture(display.Bounds(), func(frame desktop.Frame) { shot = encoder.Encode(frame, size) }))
				})
			}
			peerIn := func(format string) float64 {
				return changed(c.size.Y, 15, func() time.Duration { return nut(nutJob{Format: format, Width: size.X, Height: size.Y}) })
			}
			whole, part, peer := changed(c.size.Y, 40, ours), changed(100, 40, ours), min(peerIn("png"), peerIn("jpeg"))
			b.ReportMetric(whole, "ms")
			b.ReportMetric(part, "ms-100-rows")
			b.ReportMetric(peer, "ms-nut")
			b.ReportMetric(peer/whole, "x-nut")
			b.ReportMetric(float64(len(shot.Data)>>10), "kB")
			b.ReportMetric(0, "ns/op")
			if c.size != fullHD {
				return
			}
			file := filepath.Join(b.TempDir(), "shot.jpg")
			b.ReportMetric(changed(c.size.Y, 3, func() time.Duration {
				return timed(func() {
					screen.Run("scrot", "--overwrite", file)
					screen.Run("mogrify", "-resize", fmt.Sprint(size.X), file)
				})
			}), "ms-scrot")
			reins := screen.Serve()
			request := agent.Request{Script: rig.Steps(b, "screenshot:")}
			b.ReportMetric(changed(c.size.Y, 20, func() time.Duration {
				began := time.Now()
				return reins.Await(reins.Submit(request), store.RunFinished).When.Sub(began)
			}), "ms-task-over-http")
		})
	}
}
