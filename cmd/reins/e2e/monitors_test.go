package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
)

func (c mcpClient) picture(args string) image.Image {
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: "screenshot", Arguments: json.RawMessage(args)})
	rig.Must(c.t, err)
	picture, _, err := image.Decode(bytes.NewReader(result.Content[len(result.Content)-1].(*sdk.ImageContent).Data))
	rig.Must(c.t, err)
	return picture
}

// markersIn finds each red square, as a model with perfect eyes would: at the pixel that holds its centre of weight.
func markersIn(picture image.Image) (centres []image.Point) {
	redness := func(x, y int) float64 {
		red, green, _, _ := picture.At(x, y).RGBA()
		return max(0, float64(red)-float64(green)) / 0xffff
	}
	var seen []image.Rectangle
	for y := range picture.Bounds().Dy() {
	pixels:
		for x := range picture.Bounds().Dx() {
			if redness(x, y) < 0.9 {
				continue
			}
			for _, area := range seen {
				if image.Pt(x, y).In(area) {
					continue pixels
				}
			}
			area := image.Rect(x-3, y-3, x+30, y+30).Intersect(picture.Bounds())
			var weight, sumX, sumY float64
			for v := area.Min.Y; v < area.Max.Y; v++ {
				for u := area.Min.X; u < area.Max.X; u++ {
					w := redness(u, v)
					weight, sumX, sumY = weight+w, sumX+w*(float64(u)+0.5), sumY+w*(float64(v)+0.5)
				}
			}
			seen, centres = append(seen, area), append(centres, image.Pt(int(sumX/weight), int(sumY/weight)))
		}
	}
	return centres
}

func TestNineMarkersAreHitOnAnyArrangement(t *testing.T) {
	rig.Slow(t)
	for name, layout := range map[string]struct {
		monitors []image.Rectangle
		// look is the screenshot's arguments; with a monitor, the markers are all on the last.
		look string
	}{
		"4K":                   {[]image.Rectangle{image.Rect(0, 0, 3840, 2160)}, "{}"},
		"side by side":         {[]image.Rectangle{image.Rect(1920, 0, 3840, 1080), image.Rect(0, 0, 1920, 1080)}, "{}"},
		"one upright, higher":  {[]image.Rectangle{image.Rect(0, 700, 1366, 1468), image.Rect(1366, 0, 2446, 1920)}, "{}"},
		"the second of two 4K": {[]image.Rectangle{image.Rect(0, 0, 3840, 2160), image.Rect(3840, 0, 7680, 2160)}, `{"monitor":2}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var whole image.Rectangle
			for _, monitor := range layout.monitors {
				whole = whole.Union(monitor)
			}
			screen := rig.NewBareScreen(t, whole.Size())
			screen.SetMonitors(layout.monitors...)
			d := desk{screen: screen, window: screen.RecorderWith(rig.RecorderOptions{Title: "Wall", Bounds: whole}), Reins: screen.Serve()}
			d.window.Paint(0)
			want := map[image.Point]bool{}
			for i := range 9 {
				on := layout.monitors[len(layout.monitors)-1]
				if layout.look == "{}" {
					on = layout.monitors[i%len(layout.monitors)]
				}
				at := on.Min.Add(image.Pt(31+i%3*(on.Dx()-63)/2, 32+i/3*(on.Dy()-66)/2))
				d.window.Fill(image.Rect(-10, -10, 11, 11).Add(at), 0xff0000)
				want[at] = true
			}
			client := overHTTP(t, d.Reins, "allow=input")
			markers := markersIn(client.picture(layout.look))
			rig.Equal(t, "markers seen", len(markers), 9)
			for i, marker := range markers {
				if i > 0 && layout.look != "{}" {
					client.picture(layout.look)
				}
				at := d.clickAndSeeRing(t, client, marker)
				clicks := d.window.Clicks()
				pressed := clicks[len(clicks)-1].At
				rig.Equal(t, "the ring was on the press", pressed.Sub(at).In(image.Rect(-4, -4, 5, 5)), true)
				for centre := range want {
					if pressed.Sub(centre).In(image.Rect(-2, -2, 3, 3)) {
						delete(want, centre)
					}
				}
			}
			rig.Equal(t, "markers that were missed", fmt.Sprint(want), "map[]")
		})
	}
}

// clickAndSeeRing returns where the pointer was while a ring showed around it. On busy cores the test can sleep through a ring, so it clicks until it has seen one.
func (d desk) clickAndSeeRing(t *testing.T, client mcpClient, marker image.Point) (at image.Point) {
	t.Helper()
	for range 5 {
		before, answer, seen := len(d.window.Clicks()), make(chan string, 1), false
		go func() { answer <- client.call("click", fmt.Sprintf(`{"x":%d,"y":%d}`, marker.X, marker.Y)) }()
		rig.Eventually(t, "a ring or the click", func() bool {
			at = d.screen.Pointer()
			seen = len(d.window.Clicks()) == before && d.screen.HasRing(at)
			return seen || len(answer) > 0
		})
		rig.Equal(t, "the click failed", strings.HasPrefix(<-answer, "error"), false)
		if seen {
			return at
		}
	}
	t.Fatal("no ring showed around the pointer in five clicks")
	return at
}

func TestAChangeOfMonitorsRefusesTheClick(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "ring_delay: 2s")
	left, right := image.Rect(0, 0, 640, 800), image.Rect(640, 0, 1280, 400)
	d.screen.SetMonitors(left, right)
	client := overHTTP(t, d.Serve(), "allow=input")
	client.picture("{}")
	rig.Contains(t, client.call("click", `{"x":700,"y":600}`), "no monitor shows it")

	d.screen.SetMonitors(left.Add(image.Pt(640, 0)), right.Sub(image.Pt(640, 0)))
	rig.Contains(t, client.call("click", `{"x":300,"y":300}`), "monitors have changed", "[1280x800]")
	answer := make(chan string)
	go func() { answer <- client.call("click", `{"x":300,"y":300}`) }()
	d.awaitRing(t, spot)
	d.screen.SetMonitors(left, right)
	rig.Contains(t, <-answer, "monitors have changed", "press not sent")
	rig.Equal(t, "clicks", len(d.window.Clicks()), 0)
}

func TestZoomShowsEveryPixelOfARegion(t *testing.T) {
	t.Parallel()
	screen := rig.NewBareScreen(t, image.Pt(3840, 2160))
	d := desk{screen: screen, window: screen.RecorderWith(rig.RecorderOptions{Title: "Wall", Bounds: image.Rect(0, 0, 3840, 2160)}), Reins: screen.Serve()}
	d.window.Paint(0)
	for x := 3000; x < 3060; x += 2 { // too fine for the full screenshot
		d.window.Fill(image.Rect(x, 1500, x+1, 1600), 0xffffff)
	}
	client := overHTTP(t, d.Reins, "")
	client.picture("{}")
	zoom, lines := client.picture(`{"region":[990,490,100,50]}`), 0
	bright := func(x int) bool { red, _, _, _ := zoom.At(x, 300).RGBA(); return red > 0xf000 }
	for x := 1; x < zoom.Bounds().Dx(); x++ {
		if bright(x) && !bright(x-1) {
			lines++
		}
	}
	rig.Equal(t, "lines", lines, 30)
}
