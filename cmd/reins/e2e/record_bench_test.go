package e2e

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

// BenchmarkFinishingARecording times `reins record` from the signal to the saved script. A round of the chore is five
// actions: two fields are clicked and typed into, and a button is pressed. Tk's window tells nothing, so its pixels are read.
func BenchmarkFinishingARecording(b *testing.B) {
	for _, app := range []struct {
		toolkit               string
		first, second, button image.Point
	}{
		{"gtk", image.Pt(200, 32), image.Pt(200, 130), image.Pt(200, 236)},
		{"tk", image.Pt(150, 18), image.Pt(150, 57), image.Pt(145, 98)},
	} {
		// The long chore is done faster than a person could, which leaves all the work to the finish.
		for _, chore := range []struct {
			actions int
			pause   string
		}{{20, "0.6"}, {200, "0.09"}} {
			actions, pause := chore.actions, chore.pause
			b.Run(fmt.Sprintf("%s/%d-actions-%ss-apart", app.toolkit, actions, pause), func(b *testing.B) {
				d, form := formDesk(b, app.toolkit)
				r := d.record(b, "--yes")
				click := func(at image.Point, round int) []string {
					at = at.Add(form.Window.Bounds.Min).Add(image.Pt(round%8, round/8-2)) // a hand never hits one pixel twice
					return []string{"mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "--delay", "0", "1", "sleep", pause}
				}
				for round := range actions / 5 {
					var args []string
					for _, field := range []image.Point{app.first, app.second} {
						args = append(append(args, click(field, round)...), "key", string(rune('a'+round%26)), strconv.Itoa(round%10), "sleep", pause)
					}
					d.screen.Run("xdotool", append(args, click(app.button, round)...)...)
				}
				form.Lines(actions / 5)
				time.Sleep(time.Second) // the person goes to the terminal
				began := time.Now()
				r.Signal(syscall.SIGINT)
				r.Succeed()
				b.ReportMetric(float64(time.Since(began).Milliseconds()), "ms-to-finish")
				b.ReportMetric(float64(strings.Count(rig.MustRead(b, r.file), "\n  - ")), "steps")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
