package e2e

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func pointerLog(events []rig.Received) string {
	var parts []string
	for _, e := range events {
		sign := map[byte]string{xproto.ButtonPress: "+", xproto.ButtonRelease: "-"}[e.Type]
		if e.State&xproto.ModMaskControl != 0 {
			sign = "ctrl" + sign
		}
		parts = append(parts, fmt.Sprintf("%s%d%v", sign, e.Code, e.At))
	}
	return strings.Join(parts, " ")
}

func TestPointerTools(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, c := range []struct{ steps, want string }{
		{"click: {x: 100, y: 200}", "+1(100,200) -1(100,200)"},
		{"click: {x: 101, y: 201, button: Middle, count: 2}", "+2(101,201) -2(101,201) +2(101,201) -2(101,201)"},
		{"click: {x: 102, y: 202, button: right, keys: ctrl}", "ctrl+3(102,202) ctrl-3(102,202)"},
		{"click: {window: recorder, x: 10, y: 20}", "+1(50,80) -1(50,80)"},
		{"move: {x: 111, y: 222}|click: {here: true}", "+1(111,222) -1(111,222)"},
		{"drag: {x: 100, y: 200, to_x: 400, to_y: 500}", "+1(100,200) -1(400,500)"},
		{"drag: {path: [[100, 200], [300, 200], [300, 400]]}", "+1(100,200) -1(300,400)"},
		{"mouse_down: {x: 100, y: 200}|move: {x: 200, y: 300}|mouse_up:", "+1(100,200) -1(200,300)"},
		{"scroll: {x: 100, y: 200, dy: 2}", "+5(100,200) -5(100,200) +5(100,200) -5(100,200)"},
		{"scroll: {x: 100, y: 200, dy: -1, dx: 1, keys: ctrl}", "ctrl+4(100,200) ctrl-4(100,200) ctrl+7(100,200) ctrl-7(100,200)"},
	} {
		d.window.Forget()
		d.Complete(strings.Split(c.steps, "|")...)
		d.window.Flush()
		rig.Equal(t, c.steps, pointerLog(d.window.Got(xproto.ButtonPress, xproto.ButtonRelease)), c.want)
	}
}

func TestAClickStaysPutWhileTheWindowManagerIsBusy(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.screen.Manager.Signal(syscall.SIGSTOP) // its grab now freezes the pointer at the first press
	id := d.Script("click: {x: 300, y: 300, count: 2}", "move: {x: 600, y: 500}")
	rig.Eventually(t, "the press", func() bool { return len(d.screen.Held()) == 1 })
	time.Sleep(300 * time.Millisecond)
	d.screen.Manager.Signal(syscall.SIGCONT)
	d.Ended(id, "completed")
	d.window.Flush()
	rig.Equal(t, "events", pointerLog(d.window.Got(xproto.ButtonPress, xproto.ButtonRelease)), "+1(300,300) -1(300,300) +1(300,300) -1(300,300)")
}

func TestKeyTool(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Complete("key: {keys: Ctrl+S}", "key: {keys: x, repeat: 40}", "key: {keys: RETURN}", "key: {keys: ctrl++}", "key: {keys: shift+a}", "key: {keys: ü}")
	d.window.Flush()
	rig.Equal(t, "text", d.window.Text(), "^s"+strings.Repeat("x", 40)+"\n^+Aü")

	d.window.Forget()
	d.Complete("key: {keys: shift, hold_ms: 400}")
	d.window.Flush()
	if keys := d.window.Got(xproto.KeyPress, xproto.KeyRelease); len(keys) != 2 || keys[1].ServerTime-keys[0].ServerTime < 399 {
		t.Errorf("Shift was not held for 400 ms: %+v", keys)
	}

	display := d.screen.Open()
	for _, want := range []byte{xproto.ModMaskLock, 0} {
		d.Complete("key: {keys: capslock}")
		locks, err := display.Locks()
		rig.Must(t, err)
		rig.Equal(t, "locks", locks.Modifiers, want)
	}
}

func TestWindowTools(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	other := d.screen.RecorderWith(rig.RecorderOptions{Title: "Größe <b>", Bounds: image.Rect(900, 100, 1200, 300)})
	task := d.Complete("windows:", "focus: {title: record}", rig.Type("one"), "focus: {title: GRÖ}", rig.Type("two"), "screenshot: {region: [40, 60, 160, 50]}", "screenshot: {monitor: 1}")
	rig.Equal(t, "the list", task.Steps[0].Output, "\"Größe <b>\" at 900,100, 300x200, focused\n\"Recorder\" at 40,60, 800x600")
	rig.Equal(t, "texts", d.window.Text()+" "+other.Text(), "one two")
	rig.Equal(t, "the zoom", d.picture(t, task.Steps[5]).Bounds().Size(), image.Pt(1280, 400))
	rig.Equal(t, "the monitor", d.picture(t, task.Steps[6]).Bounds().Size(), image.Pt(1280, 800))
}

func TestWithNoWindowManagerAndNoSharedMemory(t *testing.T) {
	t.Parallel()
	screen := rig.NewBareScreen(t, image.Pt(1920, 1080), "-extension", "MIT-SHM")
	d := desk{screen: screen, window: screen.Recorder(), Reins: screen.Serve()}
	task := d.Complete("wait: {for: {window: Recorder}}", clickSpot, rig.Type("Grüße"), "screenshot:")
	rig.Equal(t, "text", d.window.Text(), "Grüße")
	picture := d.picture(t, lastStep(task))
	red, _, _, _ := picture.At(100, 100).RGBA()
	rig.Equal(t, "the picture", fmt.Sprint(picture.Bounds().Size(), red>>8), fmt.Sprint(image.Pt(1280, 720), rig.Paper>>16))
}

func TestPauseAndResumeInMidTypeGiveTheExactText(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	window := screen.RecorderWith(rig.RecorderOptions{Title: "Slow", Bounds: image.Rect(40, 60, 840, 660), PerKey: time.Millisecond})
	reins, keymap, text := screen.Serve(), screen.Keymap(), prose(3000)
	id := reins.Script(rig.Type(text))
	for round := 1; round <= 5; round++ {
		rig.Eventually(t, "typing", func() bool { return length(window.Text()) > 300*round })
		reins.Control(id, "pause")
		rig.Eventually(t, "the keymap", func() bool { return screen.Keymap() == keymap })
		window.Flush()
		typed := window.Text()
		time.Sleep(100 * time.Millisecond)
		rig.Equal(t, "text while paused", window.Text(), typed)
		rig.Equal(t, "held", len(screen.Held()), 0)
		rig.Equal(t, "grants", len(reins.Grants()), 3)
		reins.Control(id, "resume")
	}
	reins.Ended(id, "completed")
	rig.Equal(t, "text", window.Text(), text)
}

func TestPauseEndsADragOrAHoldAsAnError(t *testing.T) {
	for name, steps := range map[string][]string{
		"drag":       {slowDrag(spot)},
		"hold":       {"key: {keys: shift, hold_ms: 600000}"},
		"mouse_down": {"mouse_down: {x: 300, y: 300}", "wait: {ms: 2000}", "mouse_up:"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			id := d.Script(steps...)
			rig.Eventually(t, "the press", func() bool { return len(d.screen.Held()) > 0 })
			d.CLI("pause", id).Succeed()
			d.awaitNothingHeld(t)
			rig.Equal(t, "status", d.Task(id).Status, store.Paused)
			d.CLI("resume").Succeed()
			rig.Contains(t, lastStep(d.Ended(id, "failed/error")).Error, "interrupted")
			presses := slices.Concat(d.window.Clicks(), d.window.Got(xproto.KeyPress))
			rig.Equal(t, "presses", len(presses), 1)
		})
	}
}
