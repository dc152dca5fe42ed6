package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop"
)

// timeCall times a call that has to work and to say part, up to the client's having the result.
func (c mcpClient) timeCall(tool, args, part string) time.Duration {
	began := time.Now()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	took := time.Since(began)
	rig.Must(c.t, err)
	content, err := json.Marshal(result.Content)
	rig.Must(c.t, err)
	if result.IsError || !strings.Contains(string(content), part) {
		c.t.Fatalf("%s %s did not give %s: %.1000s", tool, args, part, content)
	}
	return took
}

const aPicture = `"type":"image"`

// BenchmarkBesideCua times three calls over MCP, with reins and then with cua-driver, on one window that fills the screen.
func BenchmarkBesideCua(b *testing.B) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!DOCTYPE html><title>Orders</title>", strings.Repeat("<p><label>Amount <input value=12></label> <a href=/>Details</a> <button>Cancel</button>", 20))
	}))
	defer site.Close()
	for _, c := range []struct {
		name, title string
		command     func(*testing.B) []string
		// element is one that both must list, and idle a point of the picture where a click changes nothing.
		element string
		idle    image.Point
	}{
		{"mousepad", "page.txt", func(b *testing.B) []string {
			return []string{"mousepad", "--disable-server", rig.WriteFile(b, "page.txt", rig.ReadFile("../../../docs/tools.md"))}
		}, "Search", image.Pt(900, 21)},
		{"calc", "Untitled 1", func(b *testing.B) []string { return rig.OfficeCommand(b, "localc") }, "Sheet1", image.Pt(900, 21)},
		{"firefox", "Orders", func(b *testing.B) []string { return rig.BrowserCommand(b, "firefox", site.URL) }, "Details", image.Pt(900, 400)},
	} {
		b.Run(c.name, func(b *testing.B) {
			d := busDesk(b, fullHD)
			ours := overStdio(b, d.Serve(), "--allow", "input,launch")
			ours.timeCall("launch", strings.TrimPrefix(rig.Launch(c.command(b)...), "launch: "), c.title)
			window := d.screen.AwaitWindow(c.title)
			d.screen.Run("xdotool", "windowmove", fmt.Sprint(window.ID), "0", "0", "windowsize", fmt.Sprint(window.ID), "100%", "100%")
			time.Sleep(5 * time.Second) // for it to draw, and to finish starting
			besideCua(b, d.screen, ours, window, c.element, c.idle)
		})
	}
}

func besideCua(b *testing.B, screen *rig.Screen, ours mcpClient, window desktop.Window, element string, idle image.Point) {
	peer := peerCua(b, screen)
	ours.timeCall("screenshot", `{}`, aPicture) // so that coordinates count in it
	compare := func(name string, times int, we, they func(round int) time.Duration) {
		mine, theirs := median(times, we), median(times, they)
		b.ReportMetric(mine, "ms-"+name)
		b.ReportMetric(theirs, "ms-"+name+"-cua")
		b.ReportMetric(theirs/mine, "x-"+name)
	}
	// cua-driver takes the faster of a picture that is scaled to our size, and one that is left whole.
	peerPicture := func(int) time.Duration {
		return min(peer.timeCall("get_desktop_state", `{"max_image_dimension":1280}`, aPicture), peer.timeCall("get_desktop_state", `{}`, aPicture))
	}

	// Its walk gets the time to end, and the room to reach a web page.
	tree := fmt.Sprintf(`{"pid":%d,"window_id":%d,"include_screenshot":false,"timeout_ms":20000,"max_elements":1000}`, window.PID, window.ID)
	compare("elements", 7,
		func(int) time.Duration { return ours.timeCall("elements", `{}`, element) },
		func(int) time.Duration { return peer.timeCall("get_window_state", tree, element) })

	// A second click at one point would wait, so as not to make a double click. cua-driver's has no ring, and waits for no effect.
	compare("click", 9, func(round int) time.Duration {
		return ours.timeCall("click", fmt.Sprintf(`{"x":%d,"y":%d}`, idle.X+60*(round&1), idle.Y), aPicture)
	}, func(round int) time.Duration {
		at := idle.Add(image.Pt(60*(round&1), 0)).Mul(fullHD.X).Div(1280)
		return peer.timeCall("click", fmt.Sprintf(`{"scope":"desktop","x":%d,"y":%d}`, at.X, at.Y), "click") + peerPicture(round)
	})

	// A stripe changes every row, so that no part of an earlier picture can serve again.
	stripe := screen.RecorderWith(rig.RecorderOptions{Popup: true, Bounds: image.Rect(0, 0, 20, fullHD.Y)})
	repainted := func(shoot func(int) time.Duration) func(int) time.Duration {
		return func(round int) time.Duration {
			stripe.Fill(image.Rect(0, 0, 20, fullHD.Y), uint32(round*5))
			return shoot(round)
		}
	}
	compare("screenshot", 9, repainted(func(int) time.Duration { return ours.timeCall("screenshot", `{}`, aPicture) }), repainted(peerPicture))
	b.ReportMetric(0, "ns/op")
}
