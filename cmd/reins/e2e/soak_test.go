//go:build soak

package e2e

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func TestSoakStops(t *testing.T) {
	const stops = 10_000
	jobs := []struct {
		step string
		// The stop comes within so many milliseconds of the step's start, or of its first key.
		within, keys int
	}{
		{rig.Type(prose(5000)), 20, 1}, {rig.Type(strings.Repeat("Quick Fox ", 500)), 10, 1}, {rig.Type(rig.Awkward), 20, 1},
		{"key: {keys: ctrl+shift+世, hold_ms: 600000}", 5, 1}, {rig.Type(prose(5000)), 20, 0},
		{"mouse_down: {x: 300, y: 300}", 400, 0}, {"click: {x: 300, y: 300, count: 3}", 400, 0},
	}
	var done atomic.Int64
	for seed, trigger := range append(slices.Repeat([]string{"task"}, 6), "all", "chord") {
		t.Run(trigger, func(t *testing.T) {
			t.Parallel()
			d, random := newDesk(t), rand.New(rand.NewPCG(9, uint64(seed)))
			keymap := d.screen.Keymap()
			var count, pressed, unconfirmed, inFlight int
			for ; done.Add(1) <= stops && !t.Failed(); count++ {
				d.window.Forget()
				job, began := jobs[random.IntN(len(jobs))], serverClock(t)
				id := d.Script(job.step, longWait)
				if trigger != "task" && count > 0 {
					d.Answer(d.Asked(id), hitl.Task) // as the last stop is recent
				}
				d.Await(id, store.StepStarted)
				d.awaitTyped(t, job.keys)
				time.Sleep(time.Duration(random.IntN(job.within*1000)) * time.Microsecond)
				confirmed := d.stopBy(t, trigger, id)
				stopped := serverClock(t)
				d.Ended(id, userStop)
				d.awaitNothingHeld(t)
				rig.Eventually(t, "the keymap and no ring", func() bool { return d.screen.Keymap() == keymap && !d.screen.HasRing(spot) })
				d.window.Flush()
				presses := d.window.Got(xproto.KeyPress, xproto.ButtonPress)
				if len(presses) > 0 && presses[len(presses)-1].ServerTime < began {
					t.Fatal("the X server keeps another clock")
				}
				pressed += min(1, len(presses))
				late := slices.DeleteFunc(presses, func(press rig.Received) bool { return press.ServerTime <= stopped })
				// A server that was too starved to confirm may have yet to read the one write in flight.
				if !confirmed {
					unconfirmed, inFlight, late = unconfirmed+1, inFlight+min(1, len(late)), late[min(1, len(late)):]
				}
				if len(late) > 0 {
					t.Errorf("%.40s: presses after the stop at %d: %+v", job.step, stopped, late)
				}
			}
			t.Logf("%d stops, %d after a press; %d not confirmed in time, %d of those with a press in flight", count, pressed, unconfirmed, inFlight)
		})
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

// resourcesOf counts what all clients have made on the X server.
func resourcesOf(t *testing.T, screen *rig.Screen) (count int) {
	clients, err := res.QueryClients(screen.Conn.Conn).Reply()
	rig.Must(t, err)
	for _, client := range clients.Clients {
		owned, err := res.QueryClientResources(screen.Conn.Conn, client.ResourceBase).Reply()
		rig.Must(t, err)
		for _, kind := range owned.Types {
			count += int(kind.Count)
		}
	}
	return count
}

func TestSoakScreenshotsAndRings(t *testing.T) {
	d := newDesk(t)
	rig.Must(t, d.screen.Conn.Use("X-Resource"))
	var memory, descriptors, resources rig.Samples
	for round := range 5000 {
		d.window.Paint(uint32(round))
		id := d.Script("screenshot:", clickSpot, longWait)
		d.awaitRing(t, spot)
		_, err := d.Client.Stop(t.Context(), id)
		rig.Must(t, err)
		d.Ended(id, userStop)
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", d.Info.PID))
		memory, descriptors = append(memory, memoryMB(d.Info.PID)), append(descriptors, float64(len(open)))
		resources = append(resources, float64(resourcesOf(t, d.screen)))
	}
	for name, all := range map[string]rig.Samples{"MB of memory": memory, "descriptors": descriptors, "X resources": resources} {
		early, late := all[1000:2000].Percentile(50), all[4000:].Percentile(50)
		t.Logf("%s: %.0f, then %.0f", name, early, late)
		if late > 1.1*early {
			t.Errorf("%s grew", name)
		}
	}
}

func TestSoakKills(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(9, 9))
	steps, checked := slices.Repeat([]string{"key: {keys: shift+a}", "wait: {ms: 0}"}, 1000), 0
	for range 200 {
		id := d.Script(steps...)
		time.Sleep(time.Duration(random.IntN(150_000)) * time.Microsecond)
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
	const steps = 5000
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
