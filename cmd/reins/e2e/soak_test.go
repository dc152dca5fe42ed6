//go:build soak

package e2e

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func TestSoakStops(t *testing.T) {
	jobs := []struct {
		step string
		// The stop comes within so many milliseconds of the step's start, or of its first key.
		within, keys int
	}{
		{rig.Type(prose(5000)), 20, 1}, {rig.Type(strings.Repeat("Quick Fox ", 500)), 10, 1}, {rig.Type(rig.Awkward), 20, 1},
		{"key: {keys: ctrl+shift+世, hold_ms: 600000}", 5, 1}, {rig.Type(prose(5000)), 20, 0},
		{"mouse_down: {x: 300, y: 300}", 400, 0}, {"click: {x: 300, y: 300, count: 3}", 400, 0},
	}
	for seed, trigger := range append(slices.Repeat([]string{"task"}, 6), "all", "chord") {
		t.Run(trigger, func(t *testing.T) {
			t.Parallel()
			d, random := newDesk(t), rand.New(rand.NewPCG(9, uint64(seed)))
			var stops stopCheck
			for round := range soakRounds(t, 1250, 210*time.Second) {
				stops.begin(t, d)
				job := jobs[random.IntN(len(jobs))]
				id := d.Script(job.step, longWait)
				if trigger != "task" && round > 0 {
					d.Answer(d.Asked(id), hitl.Task) // as the last stop is recent
				}
				d.Await(id, store.StepStarted)
				d.awaitTyped(t, job.keys)
				sleepUpTo(random, time.Duration(job.within)*time.Millisecond)
				stops.stop(t, d, trigger, id)
			}
			t.Log(stops)
		})
	}
}

// stopCheck stops runs on one desk, and checks that each stop holds and leaves nothing behind.
type stopCheck struct {
	keymap                                string
	began                                 uint32
	count, pressed, unconfirmed, inFlight int
}

func (s stopCheck) String() string {
	return fmt.Sprintf("%d stops, %d after a press; %d not confirmed in time, %d of those with a press in flight", s.count, s.pressed, s.unconfirmed, s.inFlight)
}

// begin comes before each run.
func (s *stopCheck) begin(t *testing.T, d desk) {
	if s.keymap == "" {
		s.keymap = d.screen.Keymap()
	}
	d.window.Forget()
	s.began = serverClock(t)
}

func (s *stopCheck) stop(t *testing.T, d desk, trigger, id string) {
	confirmed := d.stopBy(t, trigger, id)
	stopped := serverClock(t)
	task := d.Ended(id, userStop)
	d.awaitNothingHeld(t)
	rig.Eventually(t, "the keymap and no ring", func() bool { return d.screen.Keymap() == s.keymap && !d.screen.HasRing(spot) })
	d.window.Flush()
	presses := d.window.Got(xproto.KeyPress, xproto.ButtonPress)
	if len(presses) > 0 && presses[len(presses)-1].ServerTime < s.began {
		t.Fatal("the X server keeps another clock")
	}
	s.count, s.pressed = s.count+1, s.pressed+min(1, len(presses))
	late := slices.DeleteFunc(presses, func(press rig.Received) bool { return press.ServerTime <= stopped })
	// A server that was too starved to confirm may have yet to read the one write in flight.
	if !confirmed {
		s.unconfirmed, s.inFlight, late = s.unconfirmed+1, s.inFlight+min(1, len(late)), late[min(1, len(late)):]
	}
	if len(late) > 0 {
		t.Errorf("%.40s: presses after the stop at %d: %+v", lastStep(task).Summary, stopped, late)
	}
}

// serverClock reads the clock by which an X server on this machine stamps events.
func serverClock(t *testing.T) (ms uint32) {
	var now unix.Timespec
	rig.Must(t, unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	return uint32(now.Nano() / int64(time.Millisecond))
}

// stopBy returns once reins has acknowledged the stop.
func (d desk) stopBy(t *testing.T, trigger, id string) (confirmed bool) {
	switch trigger {
	case "chord":
		d.person.Chord()
		d.Await(id, store.RunStopping)
		return true
	case "all":
		id = ""
	}
	report, err := d.Client.Stop(t.Context(), id)
	rig.Must(t, err)
	return len(report.Unconfirmed) == 0
}

func TestSoakScreenshotsAndRings(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	soakWithoutLeaks(t, d.Reins, d.screen, 5000, func(round int) {
		d.window.Paint(uint32(round))
		id := d.Script("screenshot:", clickSpot, longWait)
		d.awaitRing(t, spot)
		_, err := d.Client.Stop(t.Context(), id)
		rig.Must(t, err)
		d.Ended(id, userStop)
	})
}

func TestSoakKills(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(9, 9))
	steps, checked := slices.Repeat([]string{"key: {keys: shift+a}", "wait: {ms: 0}"}, 1000), 0
	for range soakRounds(t, 200, time.Minute) {
		id := d.Script(steps...)
		sleepUpTo(random, 150*time.Millisecond)
		d.Daemon.Signal(syscall.SIGKILL)
		d.Daemon.Code()
		d.awaitNothingHeld(t)
		acknowledged := len(d.Events(id, store.StepFinished))
		kept := d.Serve().Ended(id, "failed/interrupted").Steps
		if len(kept) < acknowledged || slices.ContainsFunc(kept[:acknowledged], func(s store.Step) bool { return s.Status != store.StepOK }) {
			t.Fatalf("of %d acknowledged steps, the log has %v", acknowledged, kept)
		}
		checked += acknowledged
	}
	d.Daemon.End()
	db, err := sql.Open("sqlite", d.Home.Path("reins.db"))
	rig.Must(t, err)
	defer db.Close()
	var verdict string
	rig.Must(t, db.QueryRow("PRAGMA integrity_check").Scan(&verdict))
	rig.Equal(t, "the database", verdict, "ok")
	t.Log(checked, "steps were acknowledged")
}

func TestSoakSubscribers(t *testing.T) {
	steps := int(5000 * soakScale(t))
	d := newDesk(t)
	d.stallSubscribers(t, 100)
	id := d.Script(slices.Repeat([]string{"wait: {ms: 0}"}, steps)...)
	var wg sync.WaitGroup
	for range 100 {
		events, err := d.Client.Events(t.Context(), id, 0)
		rig.Must(t, err)
		wg.Go(func() {
			defer events.Close()
			finished := 0
			for event, err := events.Next(); err == nil && event.Type != store.RunFinished; event, err = events.Next() {
				if event.Type == store.StepFinished && event.Step.N == finished+1 {
					finished++
				}
			}
			rig.Equal(t, "steps seen in order", finished, steps)
		})
	}
	wg.Wait()
	d.Ended(id, "completed")
	t.Logf("memory peaked at %.0f MB", statusMB(d.Info.PID, "VmHWM"))
}

func TestSoakEightPrivateDesktops(t *testing.T) {
	reins, typed := rig.NewHome(t, rig.Environ(t), "").Serve(), map[string]string{}
	for i := range 8 {
		text, file := fmt.Sprintf("Desktop %d, über\n", i), rig.WriteFile(t, "typed", "")
		typed[file] = text
		reins.Submit(agent.Request{Desktop: "private", Allow: []string{"input", "launch"}, Script: rig.Steps(t,
			fmt.Sprintf(`launch: {command: xterm, args: [-T, Sink, -e, sh, -c, 'cat > "$0"', %q]}`, file),
			"wait: {for: {window: Sink}}", "click: {window: Sink}", rig.Type(text), longWait)})
	}
	for file, text := range typed {
		rig.Eventually(t, text, func() bool { return rig.ReadFile(file) == text })
	}
	rig.Equal(t, "runs stopped", reins.StopAll(), 8)
	rig.Eventually(t, "the desktops to end", func() bool {
		return slices.Equal(rig.Marked("REINS_HOME="+string(reins.Home)), []string{"reins", "reins"})
	})
}
