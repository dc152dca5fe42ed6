package seat_test

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/seat"
)

var (
	inNotes = image.Pt(100, 100)
	inMail  = image.Pt(600, 100)
	stop    = control.StoppedBy("the test")
)

// fixture is a run at an in-memory desktop with two windows side by side, of which notes has the focus.
type fixture struct {
	*seat.Session

	t           *testing.T
	ctx         context.Context
	run         *control.Run
	seat        *seat.Seat
	desk        *memory.Desktop
	person      memory.Person
	notes, mail *memory.Window

	mu        sync.Mutex
	held      []string // what Options.Held was told
	witnessed control.Ledger
}

// withSeat runs test on virtual time.
func withSeat(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	withRingDelay(t, 0, test)
}

func withRingDelay(t *testing.T, ringDelay time.Duration, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var registry control.Registry
		run, err := registry.Register()
		must(t, err)
		f := &fixture{t: t, ctx: run.Context(), run: run, desk: memory.New()}
		f.desk.Resize(image.Pt(800, 200))
		f.person = f.desk.Person()
		f.mail = f.desk.Open(desktop.Window{Title: "Inbox", App: "Mail", Bounds: image.Rect(400, 0, 800, 200)})
		f.notes = f.desk.Open(desktop.Window{Title: "Notes", App: "Editor", Bounds: image.Rect(0, 0, 400, 200)})
		f.seat = seat.New("test", f.desk, f.witness)
		must(t, f.desk.Watch(f.seat.Saw))
		run.Attach(f.seat.Gate())
		f.Session = f.seat.Open(seat.Options{RingDelay: ringDelay, Held: f.noteHeld, Pause: func(string) { run.Pause() }})
		defer f.Leave()
		defer func() { _ = registry.Finish(run) }() // each test checks for its own stop
		test(t, f)
	})
}

func (f *fixture) witness(ledger control.Ledger) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.witnessed = ledger
	f.witnessed.Keys, f.witnessed.Buttons = slices.Clone(ledger.Keys), slices.Clone(ledger.Buttons)
	return nil
}

func (f *fixture) lastWitnessed() control.Ledger {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.witnessed
}

func (f *fixture) noteHeld(why string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = append(f.held, why)
}

func (f *fixture) heldReasons() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.held, "|")
}

// pause does what the agent does for a pause.
func (f *fixture) pause() {
	f.run.Pause()
	f.Paused()
	synctest.Wait()
}

func (f *fixture) click(at image.Point) error { return f.Click(f.ctx, at, desktop.Left, 1, nil) }

func (f *fixture) write(text string) error { return f.Type(f.ctx, []rune(text), 0) }

// keyInterval is the time between two characters of startTyping.
const keyInterval = 10 * time.Millisecond

// startTyping returns once count characters of text have been typed.
func (f *fixture) startTyping(text string, count int) (wait func() error) {
	wait = start(func() error { return f.Type(f.ctx, []rune(text), keyInterval) })
	time.Sleep(time.Duration(count)*keyInterval - keyInterval/2)
	return wait
}

func (f *fixture) checkNothingHeld() {
	f.t.Helper()
	synctest.Wait()
	equal(f.t, "keys and buttons held", f.desk.Held(), 0)
	equal(f.t, "the ring is shown", f.desk.RingShown(), false)
	equal(f.t, "the keyboard is changed", f.desk.KeyboardChanged(), false)
}

// start runs an action in the background, up to its first wait.
func start(action func() error) (wait func() error) {
	ended := make(chan error, 1)
	go func() { ended <- action() }()
	synctest.Wait()
	return func() error { return <-ended }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func failsWith(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func failsSaying(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one that says %q", err, want)
	}
}
