//go:build chores

package chores

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/control"
	"reins/control/proc"
	"reins/tools"
	"reins/tools/desktop/atspi"
	"reins/tools/locate"
	"reins/tools/seat"
	"reins/tools/tooltest"
)

// glance is how long a person looks at a screen that has come to rest, before their next action.
const glance = 1500 * time.Millisecond

// person works a screen with xdotool. They find things by looking, and send nothing through reins.
type person struct {
	t      *testing.T
	screen *rig.Screen
	ctx    context.Context
	eyes   *tools.Env
}

func newPerson(t *testing.T, screen *rig.Screen) person {
	display, reader, eyes := screen.Open(), atspi.NewReader(screen.Env), tooltest.NewEnv(t)
	session := seat.New("person", display, func(control.Ledger) error { return nil }).Open(seat.Options{Held: func(string) {}, Pause: func(string) {}})
	// tesseract runs under a watchdog, which here has nothing to do.
	watchdog, err := proc.NewWatchdog(func() proc.Child { return proc.Child{Program: "cat"} })
	rig.Must(t, err)
	eyes.Resources.Watchdog = watchdog
	t.Cleanup(watchdog.Close)
	t.Cleanup(reader.Close)
	t.Cleanup(session.Leave)
	eyes.Seat, eyes.Access, eyes.Environ, eyes.View = session, reader, screen.Env, tools.ViewOf(display, tools.ScreenPixels)
	return person{t: t, screen: screen, ctx: tooltest.RunContext(t), eyes: eyes}
}

func (p person) find(anchor locate.Anchor, purpose locate.Purpose) locate.Match {
	p.t.Helper()
	match, err := locate.Await(p.ctx, p.eyes, anchor, rig.Patience, purpose)
	if err != nil {
		p.screen.Shot("person-lost")
		p.t.Fatalf("%v; the windows are:\n%s", err, p.screen.Titles())
	}
	return match
}

// look waits until the application is at rest, and then for a glance.
func (p person) look() {
	p.eyes.Seat.Navigated()
	_, err := p.eyes.Seat.Settle(p.ctx)
	rig.Must(p.t, err)
	time.Sleep(glance)
}

func (p person) awaitWindow(title string) {
	p.t.Helper()
	p.find(locate.Anchor{Window: title}, locate.ToWait)
	p.look()
}

func (p person) sees(title string) bool {
	_, err := locate.Await(p.ctx, p.eyes, locate.Anchor{Window: title}, 0, locate.ToWait)
	return err == nil
}

func (p person) clickOn(match locate.Match, count int) {
	at := locate.Center(match.Bounds)
	p.screen.Run("xdotool", "mousemove", fmt.Sprint(at.X), fmt.Sprint(at.Y), "sleep", "0.5", "click", "--repeat", strconv.Itoa(count), "--delay", "60", "1")
	p.look()
}

func (p person) click(label string) {
	p.t.Helper()
	p.clickOn(p.find(locate.Anchor{Label: label}, locate.ToAct), 1)
}

func (p person) doubleClick(label string) {
	p.t.Helper()
	p.clickOn(p.find(locate.Anchor{Label: label}, locate.ToAct), 2)
}

func (p person) clickField(name string) {
	p.t.Helper()
	anchor := locate.Anchor{Element: &tools.ElementRef{ElementName: tools.ElementName{Name: name}}}
	field, err := locate.AwaitField(p.ctx, p.eyes, anchor, rig.Patience)
	rig.Must(p.t, err)
	p.clickOn(field, 1)
}

func (p person) press(keys string) {
	p.screen.Run("xdotool", "key", keys)
	p.look()
}

// types presses Enter for a line break, which xdotool would send as a key that most applications ignore.
func (p person) types(text string) {
	for line := range strings.Lines(text) {
		words, ends := strings.CutSuffix(line, "\n")
		p.screen.Run("xdotool", "type", "--delay", "90", words)
		if ends {
			p.screen.Run("xdotool", "sleep", "0.3", "key", "Return", "sleep", "0.3")
		}
	}
	p.look()
}
