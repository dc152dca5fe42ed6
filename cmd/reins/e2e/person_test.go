package e2e

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/tools/seat"
)

var aside = image.Rect(900, 100, 1200, 300)

func TestTypingHaltsWhileThePersonHoldsCtrlAndGoesOnExactly(t *testing.T) {
	rig.Slow(t)
	for _, remote := range []bool{false, true} {
		t.Run(fmt.Sprint("remote=", remote), func(t *testing.T) {
			t.Parallel()
			d, text := newDesk(t), prose(30_000)
			d.person.Remote = remote
			id := d.Script(rig.Type(text))
			for round := 1; round <= 5; round++ {
				d.awaitTyped(t, len(d.window.Got(xproto.KeyPress))+200)
				d.person.Down(rig.Ctrl)
				rig.Eventually(t, "the hold", func() bool { return len(d.Events(id, store.RunHeld)) == round })
				d.window.Flush()
				if round == 1 {
					typed := d.window.Text()
					time.Sleep(seat.IdleWait + 300*time.Millisecond)
					rig.Equal(t, "text while Ctrl is down", d.window.Text(), typed)
				}
				d.person.Up(rig.Ctrl)
			}
			d.Ended(id, "completed")
			rig.Equal(t, "the text is exact", d.window.Text() == text, true)
		})
	}
}

func TestThePersonsClickOrKeyInMidActionPausesTheRun(t *testing.T) {
	t.Parallel()
	// No remap, as openbox can lose a click's focus change while it reloads the keymap.
	d, text := unservedDesk(t, ""), strings.Map(func(r rune) rune { return min(r, 'z') }, prose(10_000))
	theirs := d.screen.RecorderWith(rig.RecorderOptions{Title: "Theirs", Bounds: aside})
	id := d.Serve().Script("focus: {title: Recorder}", rig.Type(text))
	d.awaitTyped(t, 100)
	d.person.Click(aside.Min.Add(image.Pt(50, 50)), 1)
	rig.Contains(t, d.Await(id, store.RunPaused).Text, "in the middle of an action")
	rig.Eventually(t, "their window to get the focus", theirs.Focused)
	rig.Eventually(t, "reins to leave their window's keys alone", theirs.Ungrabbed)
	d.person.Tap(rig.KeyA)
	d.Control(id, "resume")

	d.awaitTyped(t, len(d.window.Got(xproto.KeyPress))+100)
	d.person.Tap(rig.Esc)
	rig.Eventually(t, "a second pause", func() bool { return len(d.Events(id, store.RunPaused)) == 2 })
	d.Control(id, "resume")
	d.Ended(id, "completed")
	rig.Equal(t, "their window", theirs.Text(), "a")
	rig.Equal(t, "the text is exact", d.window.Text() == text, true)
}

// The test above meets this moment only by chance.
func TestACharacterIsKeptFromAWindowThatHasJustGotTheFocus(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	theirs := d.screen.RecorderWith(rig.RecorderOptions{Title: "Theirs", Bounds: aside})
	display := d.screen.Open()
	keymap, err := display.Keymap()
	rig.Must(t, err)
	stroke, _ := keymap.Stroke('x')
	rig.Must(t, keymap.Shield(d.screen.AwaitWindow("Recorder").ID))
	d.person.Click(aside.Min.Add(image.Pt(50, 50)), 1)
	rig.Eventually(t, "their window to get the focus", theirs.Focused)

	rig.Must(t, errors.Join(display.Key(stroke.Code, true), display.Key(stroke.Code, false), display.Sync()))
	shielded, err := keymap.Shielded(stroke.Code)
	rig.Must(t, err)
	rig.Equal(t, "it is known to have been kept back", shielded, true)
	rig.Must(t, errors.Join(display.RestoreKeyboard(keymap.Saved()), display.Sync()))
	d.person.Tap(rig.KeyA)
	rig.Eventually(t, "the person's key", func() bool { return theirs.Text() != "" })
	rig.Equal(t, "their window", theirs.Text(), "a")
}

func TestKeysGoWhereTheyWereMeantAfterThePersonWorkedDuringAWait(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	theirs := d.screen.RecorderWith(rig.RecorderOptions{Title: "Theirs", Bounds: aside})
	id := d.Serve().Script("focus: {title: Recorder}", "wait: {ms: 3000}", rig.Type("meant"))
	rig.Eventually(t, "the wait", func() bool { return len(d.Events(id, store.StepStarted)) == 2 })
	d.person.Click(aside.Min.Add(image.Pt(50, 50)), 1)
	d.Ended(id, "completed")
	rig.Equal(t, "texts", d.window.Text()+"|"+theirs.Text(), "meant|")
}

func TestATargetThatChangedDuringAnApprovalIsNotClicked(t *testing.T) {
	for says, change := range map[string]func(desk){
		"has moved":       func(d desk) { d.window.MoveBy(image.Pt(30, 0)) },
		"looks different": func(d desk) { d.window.Paint(0x202020) },
		"": func(d desk) {
			d.screen.RecorderWith(rig.RecorderOptions{Title: "Cover", Bounds: image.Rect(200, 200, 500, 500)})
		},
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			id := d.Unallowed(clickSpot)
			request := d.Asked(id)
			change(d)
			d.Answer(request, hitl.Once)
			if says == "" { // only covered: it is raised again
				d.Ended(id, "completed")
			} else {
				rig.Contains(t, d.Ended(id, "failed/error").Detail, "the target changed", says, "press not sent")
			}
			d.window.Flush()
			rig.Equal(t, "it was clicked", len(d.window.Clicks()) == 1, says == "")
		})
	}
}

func TestAModelWhoseTargetChangedGetsANewScreenshot(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "", reply{Calls: []call{leftClick}}, reply{Text: "I see."})
	id := d.Submit(agent.Request{Goal: "Click"})
	request := d.Asked(id)
	d.window.MoveBy(image.Pt(30, 0))
	d.Answer(request, hitl.Task)
	d.Ended(id, "completed")
	told := model.Requests()[1].Last()
	rig.Contains(t, told[0].Content[0].Text, "has moved")
	rig.Equal(t, "what follows the result", told[len(told)-1].Type, "image")
}

func TestTypingDoesNotGoOnInAnotherControl(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	bus := screen.WithBus()
	reins, person := screen.Serve(), screen.Person()
	rig.AwaitName(t, bus, "org.a11y.Bus")
	reins.Complete(fmt.Sprintf("launch: {command: mousepad, args: [--disable-server, %q]}", rig.WriteFile(t, "note.txt", "")), "wait: {for: {window: note.txt}}")
	id := reins.Script(`type: {text: "` + strings.Repeat("x", 1000) + `", delay_ms: 50}`)
	screen.AwaitWindow("*")

	reins.Control(id, "pause")
	reins.Control(id, "resume")
	time.Sleep(time.Second)
	rig.Equal(t, "after a pause that changed nothing", reins.Task(id).Status, store.Running)

	const keyF = 41
	reins.Control(id, "pause")
	person.Tap(rig.Ctrl, keyF) // the search field takes the keyboard
	reins.Control(id, "resume")
	rig.Contains(t, reins.Ended(id, "failed/error").Detail, "another control", "of 1000 characters sent")
}

func TestALockedScreenPausesTheRun(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	session := d.screen.WithBus()
	address, system := rig.StartBus(t, d.screen.Env)
	_, err := system.RequestName("org.freedesktop.login1", 0)
	rig.Must(t, err)
	d.Reins = rig.NewHome(t, append(d.screen.Env, "DBUS_SYSTEM_BUS_ADDRESS="+address), "").Serve()
	saver := func(active bool) {
		rig.Must(t, session.Emit("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver.ActiveChanged", active))
	}
	id := d.Script(`type: {text: "` + strings.Repeat("x", 10_000) + `", delay_ms: 10}`)
	pausedBy := func(says string, lock func()) {
		t.Helper()
		d.awaitTyped(t, length(d.window.Text())+5)
		before := len(d.Events(id, store.RunPaused))
		lock()
		rig.Eventually(t, says, func() bool { return len(d.Events(id, store.RunPaused)) > before })
		rig.Contains(t, d.Events(id, store.RunPaused)[before].Text, says)
		d.Control(id, "resume")
	}

	pausedBy("locked", func() { saver(true) })
	rig.Contains(t, d.Await(id, store.RunHeld).Text, "unlocked") // a resume is not enough
	saver(false)
	pausedBy("sleep", func() {
		rig.Must(t, system.Emit("/org/freedesktop/login1", "org.freedesktop.login1.Manager.PrepareForSleep", true))
	})
	pausedBy("screen saver", func() { xproto.ForceScreenSaver(d.screen.Conn.Conn, xproto.ScreenSaverActive) })
	var locker *rig.Process
	pausedBy("locked", func() { locker = d.screen.Start("i3lock", "--nofork") })
	locker.End()
	d.awaitTyped(t, length(d.window.Text())+5)
}

// inhibitions is a screen saver's side of the bus.
type inhibitions chan string

func (i inhibitions) Inhibit(app, _ string) (uint32, *dbus.Error) {
	i <- "inhibit " + app
	return 7, nil
}

func (i inhibitions) UnInhibit(cookie uint32) *dbus.Error {
	i <- fmt.Sprint("release ", cookie)
	return nil
}

func TestARunKeepsTheScreenAwake(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	bus, calls := screen.WithBus(), make(inhibitions, 9)
	rig.Must(t, bus.Export(calls, "/org/freedesktop/ScreenSaver", "org.freedesktop.ScreenSaver"))
	_, err := bus.RequestName("org.freedesktop.ScreenSaver", 0)
	rig.Must(t, err)
	rig.Must(t, screen.Conn.Use("MIT-SCREEN-SAVER"))
	reins := screen.Serve()
	reins.Script(longWait)
	time.Sleep(5 * time.Second)
	info, err := screensaver.QueryInfo(screen.Conn.Conn, xproto.Drawable(screen.Conn.Screen.Root)).Reply()
	rig.Must(t, err)
	if info.MsSinceUserInput >= 5000 {
		t.Errorf("the server has been idle for %d ms", info.MsSinceUserInput)
	}
	reins.StopAll()
	rig.Eventually(t, "the release", func() bool { return len(calls) == 2 })
	rig.Equal(t, "calls", <-calls+", "+<-calls, "inhibit reins, release 7")
}

func TestAScriptCannotAnswerTheTerminalPrompt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	request := d.Asked(d.Submit(agent.Request{Allow: []string{"input"}, Script: rig.Steps(t, rig.Type("t\n"), "launch: {command: 'true'}")}))
	typed := `{"decision":"task","typed":true}`
	rig.Contains(t, d.HTTP("POST", "/api/approvals/"+request.ID, typed).Body, "reins itself has just")
	d.person.Tap(rig.KeyA)
	rig.Eventually(t, "the person's own answer", func() bool { return d.HTTP("POST", "/api/approvals/"+request.ID, typed).Status == 200 })
}
