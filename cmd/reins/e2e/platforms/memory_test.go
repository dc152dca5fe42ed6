//go:build platforms

package platforms

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/ui/daemon"
)

// It is not parallel, as its daemon runs in this process and reads its environment.
func TestMemory(t *testing.T) {
	desk := memory.New()
	desk.Resize(screenSize)
	window := desk.Open(desktop.Window{Title: "Sink", App: "sink", Bounds: image.Rect(340, 200, 940, 600)})
	window.Paint(window.Info().Bounds, paper)
	conform(t, &platform{
		Reins: serveInProcess(t, desk), sink: sinkOf(window), freeze: window.Freeze,
		look: func() image.Image { return imageOf(desk) },
		chord: func() time.Time {
			desk.Person().Press(desktop.Ctrl, desktop.Alt, desktop.Escape)
			return time.Now()
		},
		paste: func() string {
			text, _ := desk.ReadClipboard(t.Context()) // a failure gives no text, which fails the check
			return text
		},
	})
}

const watchdogArg = "watchdog"

// beWatchdogIfAsked makes the test binary the watchdog of a daemon that serveInProcess has started.
func beWatchdogIfAsked() {
	if !slices.Equal(os.Args[1:], []string{watchdogArg}) {
		return
	}
	if err := daemon.Watchdog(os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serveInProcess(t *testing.T, desk *memory.Desktop) *rig.Reins {
	env := rig.Environ(t)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	reins := rig.NewHome(t, env, "")
	ctx, quit := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		ended <- daemon.Serve(ctx, daemon.Options{
			Home: reins.Home, Addr: "127.0.0.1:0", NoTray: true, WatchdogArgs: []string{watchdogArg}, Out: t.Output(), Desktop: desk,
		})
	}()
	t.Cleanup(func() {
		quit()
		rig.Must(t, <-ended)
	})
	rig.Eventually(t, "the daemon", func() bool {
		reins.Info, _ = reins.Home.ReadDaemon() // it is not there until the daemon listens
		return reins.Info.PID != 0
	})
	return reins.Connect()
}

// sinkOf has a window report its events as testdata/sink.py does.
func sinkOf(window *memory.Window) sink {
	out := &rig.Output{}
	kinds := map[desktop.ActivityKind]string{desktop.KeyDown: "down", desktop.KeyUp: "up", desktop.ButtonDown: "press", desktop.ButtonUp: "release"}
	window.OnEvent(func(got memory.Event) {
		tell := func(e event) {
			e.MS = float64(got.Time.UnixMicro()) / 1000
			_ = json.NewEncoder(out).Encode(e) // plain data, written to memory
		}
		at := got.At.Sub(window.Info().Bounds.Min)
		switch {
		case got.Button == 0:
			tell(event{Kind: kinds[got.Kind], Code: int(got.Key), Ctrl: slices.Contains(got.Modifiers, desktop.Ctrl)})
		case got.Button < desktop.WheelUp:
			tell(event{Kind: kinds[got.Kind], Code: int(got.Button), X: at.X, Y: at.Y})
		case got.Kind == desktop.ButtonDown && got.Button == desktop.WheelDown:
			tell(event{Kind: "scroll", Y: 1})
		case got.Kind == desktop.ButtonDown:
			tell(event{Kind: "scroll"})
		}
		if got.Text != "" {
			tell(event{Kind: "text", Text: got.Text})
		}
	})
	return sink{out: out}
}

func imageOf(desk *memory.Desktop) image.Image {
	screen := image.NewRGBA(desk.Bounds())
	_ = desk.Capture(screen.Rect, func(frame desktop.Frame) { // a failure leaves it blank, which fails the check
		for i := 0; i < len(frame.Pix); i += 4 {
			screen.SetRGBA(i/4%frame.Area.Dx(), i/4/frame.Area.Dx(), color.RGBA{R: frame.Pix[i+2], G: frame.Pix[i+1], B: frame.Pix[i], A: 0xff})
		}
	})
	return screen
}
