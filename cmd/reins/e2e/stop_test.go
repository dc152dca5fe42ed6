package e2e

import (
	"image"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestStopAllCountsEachRunOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ids := []string{d.Script(longWait), d.Script(clickSpot), d.Script(clickSpot)}
	rig.Equal(t, "the first stop", d.CLI("stop", "--json").Succeed(), "{\"stopped\":3}\n")
	rig.Equal(t, "the second", d.HTTP("POST", "/api/tasks/stop-all", "").Body, "{\"stopped\":0}\n")
	for _, id := range ids {
		d.Ended(id, userStop)
	}
}

func TestStopOfOneTaskLeavesTheRest(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first, second, third := d.Script(longWait), d.Script(rig.Type("2")), d.Script(rig.Type("3"))
	d.CLI("stop", second).Succeed()
	rig.Equal(t, "the first", d.Task(first).Status, store.Running)
	d.CLI("stop", first).Succeed()
	d.Ended(third, "completed")
	rig.Equal(t, "text", d.window.Text(), "3")
}

func TestStartsRacingStops(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	random := rand.New(rand.NewPCG(2, 7))
	request := agent.Request{Script: rig.Steps(t, longWait)}
	for range 40 {
		type start struct {
			id          string
			sent, taken time.Time
		}
		starts := make([]start, 6)
		var wg sync.WaitGroup
		for i := range starts {
			delay := time.Duration(random.IntN(6000)) * time.Microsecond
			wg.Go(func() {
				time.Sleep(delay)
				starts[i].sent = time.Now()
				id, err := d.Client.Start(t.Context(), request)
				starts[i].id, starts[i].taken = id, time.Now()
				if err != nil {
					t.Error(err)
				}
			})
		}
		time.Sleep(time.Duration(random.IntN(6000)) * time.Microsecond)
		began := time.Now()
		counted := d.StopAll()
		returned := time.Now()
		wg.Wait()

		stopped := 0
		for _, s := range starts {
			switch live := d.Task(s.id).Status.Live(); {
			case live && s.taken.Before(began):
				t.Fatal("a run that was accepted before the stop slipped through")
			case !live && s.sent.After(returned):
				t.Fatal("the stop hit a later run")
			case !live:
				stopped++
			}
		}
		rig.Equal(t, "the count", counted, stopped)
		rig.Equal(t, "the rest", d.StopAll(), len(starts)-stopped)
	}
}

func TestStopInMidDragLeavesTheWindowWhereItWas(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	home := d.window.Place()
	titleBar := home.Add(image.Pt(300, -10))
	id := d.Script(slowDrag(titleBar))
	rig.Eventually(t, "the window to be carried off", func() bool { return d.window.Place().X > home.X+30 })
	d.StopAll()
	rig.Contains(t, lastStep(d.Ended(id, userStop)).Error, "went back to where it began")
	d.awaitNothingHeld(t)
	rig.Eventually(t, "the window to be back", func() bool { return d.window.Place() == home })
}

func TestStopReleasesAButtonHeldAcrossSteps(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script("mouse_down: {x: 300, y: 300}", "move: {x: 500, y: 400}", longWait)
	rig.Eventually(t, "the wait", func() bool { return len(d.Events(id, store.StepStarted)) == 3 })
	rig.Equal(t, "held", slices.Equal(d.screen.Held(), []string{"button 1"}), true)
	d.StopAll()
	d.awaitNothingHeld(t)
	d.window.Flush()
	rig.Equal(t, "where it was released", d.window.Got(xproto.ButtonRelease)[0].At, spot)
}

func TestStopWithTheXServerFrozen(t *testing.T) {
	for name, step := range map[string]string{"typing": rig.Type(prose(100_000)), "holding": "key: {keys: shift, hold_ms: 600000}", "ringing": clickSpot} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := unservedDesk(t, "ring_delay: 1s")
			d.Serve()
			// A server that freezes with a key down would repeat that key as it thaws.
			rig.Must(t, xproto.ChangeKeyboardControlChecked(d.screen.Conn.Conn, xproto.KbAutoRepeatMode, []uint32{xproto.AutoRepeatModeOff}).Check())
			id := d.Script(step)
			if name == "ringing" {
				d.awaitRing(t, spot)
			} else {
				d.awaitTyped(t, 1)
			}
			d.screen.Server.Signal(syscall.SIGSTOP)
			time.Sleep(1500 * time.Millisecond) // past the moment at which the press was due
			report, err := d.Client.Stop(t.Context(), "")
			rig.Must(t, err)
			rig.Equal(t, "stopped", report.Stopped, 1)
			rig.Equal(t, "unconfirmed", slices.Equal(report.Unconfirmed, []string{d.screen.Address.Display}), true)
			task := d.Ended(id, userStop)

			d.screen.Server.Signal(syscall.SIGCONT)
			d.awaitNothingHeld(t)
			d.Complete(rig.Type("next"))
			rig.Equal(t, "clicks", len(d.window.Clicks()), 0)
			if name == "typing" {
				rig.Equal(t, "text", d.window.Text(), prose(sentOf(t, task.Steps[0]))+"next")
			}
		})
	}
}

func TestStopLeavesASlowApplicationAtMost16Keys(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	window := screen.RecorderWith(rig.RecorderOptions{Title: "Slow", Bounds: image.Rect(40, 60, 840, 660), PerKey: 20 * time.Millisecond})
	reins := screen.Serve()
	id := reins.Script(rig.Type(prose(100_000)))
	rig.Eventually(t, "typing", func() bool { return length(window.Text()) > 40 })
	reins.StopAll()
	read := length(window.Text())
	sent := sentOf(t, reins.Ended(id, userStop).Steps[0])
	window.Flush()
	rig.Equal(t, "text", window.Text(), prose(sent))
	if sent-read > 16 {
		t.Errorf("%d characters were still queued", sent-read)
	}
}

func TestDialogThatTakesTheFocusGetsNoMoreText(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script(rig.Type(prose(100_000)))
	d.awaitTyped(t, 200)
	dialog := d.screen.RecorderWith(rig.RecorderOptions{Title: "Really delete?", Bounds: image.Rect(900, 100, 1200, 300)})
	step := d.Ended(id, "failed/error").Steps[0]
	dialog.Flush()
	d.window.Flush()
	rig.Contains(t, step.Error, `"Really delete?" took the focus`)
	rig.Equal(t, "text", d.window.Text()+dialog.Text(), prose(sentOf(t, step)))
	if length(dialog.Text()) > 16 {
		t.Errorf("the dialog got %q", dialog.Text())
	}
}

func TestCtrlCStopsTheRun(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	run := d.CLI("run", "--allow", "input", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(rig.Type(prose(100_000)))))
	d.awaitTyped(t, 50)
	run.Signal(syscall.SIGINT)
	rig.Equal(t, "exit code", run.Code(), 130)
	rig.Contains(t, run.Err.String(), "of 100000 characters sent", "Stopped by the command line")
	rig.Contains(t, d.CLI("ls").Succeed(), userStop)
}

func TestSigtermStopsEveryRun(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script("key: {keys: shift, hold_ms: 600000}")
	d.awaitTyped(t, 1)
	d.Daemon.Signal(syscall.SIGTERM)
	d.Daemon.Succeed()
	rig.Equal(t, "held", len(d.screen.Held()), 0)
	rig.Equal(t, "the stream's last word", d.Await(id, store.RunFinished).Reason, "shutdown")
	rig.Missing(t, d.Home.Path("daemon.json"))
	d.Serve().Ended(id, "stopped/shutdown")
}

func TestStopWithNoDaemonIsQuiet(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "")
	rig.Equal(t, "output", reins.CLI("stop").Succeed(), "")
	rig.Equal(t, "JSON", reins.CLI("stop", "--json").Succeed(), "{\"stopped\":0}\n")
	_, running := reins.Home.DaemonPID()
	rig.Equal(t, "a daemon was started", running, false)
}

func TestStopKillsADaemonThatHangs(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Script("key: {keys: shift, hold_ms: 600000}")
	d.awaitTyped(t, 1)
	d.Daemon.Signal(syscall.SIGSTOP)
	rig.Contains(t, d.CLI("stop").Succeed(), "was killed")
	rig.Equal(t, "exit code", d.Daemon.Code(), 128+int(syscall.SIGKILL))
	d.awaitNothingHeld(t)
}
