package control

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	goleak.VerifyTestMain(m)
}

func start(t interface{ Fatal(...any) }, registry *Registry) (*Run, bool) {
	run, err := registry.Register()
	if err != nil {
		t.Fatal(err)
	}
	return run, registry.Hold(run)
}

func TestTheFirstCauseWins(t *testing.T) {
	var registry Registry
	run, _ := start(t, &registry)
	first := StoppedBy("the test")
	if run.Stop(first).Stopped != 1 || registry.StopAll(&Cause{Reason: Shutdown}).Stopped != 0 || run.Pause() || run.Resume() {
		t.Error("a stopped run changed again")
	}
	if got := registry.Finish(run); got != first || !errors.Is(context.Cause(run.Context()), first) {
		t.Errorf("the cause is %v", got)
	}
	if _, err := registry.Register(); !errors.Is(err, ErrClosed) {
		t.Errorf("a start after the shutdown gave %v", err)
	}
}

func TestEachRunIsEitherCountedAsStoppedOrLeftAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var registry Registry
		var wg sync.WaitGroup
		finishes := rapid.SliceOfN(rapid.Bool(), 1, 20).Draw(t, "which runs end by themselves")
		stopAt := rapid.IntRange(0, len(finishes)-1).Draw(t, "where the stop begins")
		runs, counted := make([]*Run, len(finishes)), 0
		for i, finish := range finishes {
			if i == stopAt {
				wg.Go(func() { counted = registry.StopAll(StoppedBy("the test")).Stopped })
			}
			runs[i], _ = start(t, &registry)
			if finish {
				wg.Go(func() { _ = registry.Finish(runs[i]) })
			}
		}
		wg.Wait()
		later, _ := start(t, &registry)
		for i, run := range runs {
			if i < stopAt && run.Context().Err() == nil {
				t.Fatalf("run %d slipped through", i)
			}
			if registry.Finish(run) != nil {
				counted--
			}
		}
		if counted != 0 || later.Context().Err() != nil {
			t.Fatalf("the count is off by %d, or the later run was hit", counted)
		}
	})
}

func TestCooldown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var registry Registry
		cause := StoppedBy("the test")
		expect := func(when string, want bool) *Run {
			t.Helper()
			run, caught := start(t, &registry)
			if caught != want {
				t.Fatalf("%s: caught is %t", when, caught)
			}
			return run
		}
		registry.StopAll(cause)
		first := expect("after a stop of nothing", false)
		registry.StopAll(cause)
		_ = registry.Finish(first)
		time.Sleep(Cooldown - time.Millisecond)
		asking := expect("just inside the cooldown", true)
		time.Sleep(time.Minute)
		behind := expect("behind a caught run that has no answer yet", true)
		registry.Approved(behind)
		_ = registry.Finish(behind)
		asking.Stop(&Cause{Reason: Denied})
		_ = registry.Finish(asking)
		approved := expect("after a denial", true)
		registry.Approved(approved)
		time.Sleep(Cooldown)
		_ = registry.Finish(expect("once it is over", false))
		registry.StopAllByHand(cause)
		expect("after a chord between two rows of a loop", true)
	})
}

func TestClocksCountOnlyWorkingTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run, _ := start(t, new(Registry))
		stepCtx, step := StartClock(run.Context(), "step", 30*time.Second)
		defer step.Stop()
		ctx, tool := StartClock(stepCtx, "tool", 10*time.Second)
		defer tool.Stop()
		time.Sleep(9 * time.Second)
		ResetClocks(ctx)
		time.Sleep(4 * time.Second)
		run.Pause()
		done := Waiting(ctx)
		time.Sleep(time.Hour)
		run.Resume()
		ExtendClocks(ctx, time.Second)
		time.Sleep(time.Hour)
		done()
		resumed := time.Now()
		<-ctx.Done()
		if took := time.Since(resumed); took != 7*time.Second || stepCtx.Err() != nil {
			t.Errorf("the tool clock ran for %s more", took)
		}
		<-stepCtx.Done()
		if took, cause := time.Since(resumed), context.Cause(stepCtx); took != 27*time.Second || cause.Error() != "the step clock ran out after 30s" {
			t.Errorf("after %s: %v", took, cause)
		}
	})
}

func TestWorkThatIgnoresItsContextIsAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		began := time.Now()
		_, err := Abandonable(ctx, func() (int, error) { time.Sleep(time.Hour); return 0, nil })
		if !errors.Is(err, context.Canceled) || time.Since(began) != AbandonAfter {
			t.Errorf("after %s: %v", time.Since(began), err)
		}
		if _, err := Abandonable(t.Context(), func() (int, error) { panic("oops") }); err == nil {
			t.Error("a panic was a success")
		}
		time.Sleep(time.Hour)
	})
}

func TestQueueLeasesInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 3).Draw(t, "size")
		queue := NewQueue(size)
		var tickets []*Ticket
		for _, choice := range rapid.SliceOf(rapid.IntRange(-8, 5)).Draw(t, "joins and leaves") {
			if choice < 0 || choice >= len(tickets) {
				tickets = append(tickets, queue.Join())
			} else {
				tickets[choice].Leave()
				tickets[choice].Leave()
				tickets = slices.Delete(tickets, choice, choice+1)
			}
			for place, ticket := range tickets {
				if ticket.Holds() != (place < size) {
					t.Fatalf("place %d holds a lease: %t", place, ticket.Holds())
				}
			}
		}
	})
}

// diary is a Releaser that notes what it is asked to do.
type diary struct {
	mu       sync.Mutex
	entries  []string
	failures int
}

func (d *diary) note(entry ...any) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entries = append(d.entries, fmt.Sprint(entry...))
	return nil
}

func (d *diary) Release(l Ledger) error {
	d.failures--
	if d.failures >= 0 {
		return errors.New("not now")
	}
	return d.note("release", l.Keys, l.Buttons, l.Origin)
}
func (d *diary) Restore(Ledger) error   { return d.note("restore") }
func (d *diary) Witness(l Ledger) error { return d.note("witness", l.Keys) }
func (d *diary) Gone() <-chan struct{}  { return nil }

func TestReleasesComeBehindTheWriteInFlightAndAreRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var registry Registry
		releaser := &diary{failures: 3}
		gate := NewGate("slow", releaser)
		run, _ := start(t, &registry)
		run.Attach(gate)
		pass, _ := gate.Begin(run.Context())
		go func() {
			_ = pass.Press(func(l *Ledger) { l.KeyDown(7); l.ButtonDown(1, image.Pt(3, 4)) }, func() error {
				time.Sleep(time.Second)
				return releaser.note("press")
			})
			_ = pass.Send(func() error { return releaser.note("a press after the stop") })
		}()
		synctest.Wait()
		began := time.Now()
		if report := registry.StopAll(StoppedBy("the test")); fmt.Sprint(report) != "{1 [slow]}" || time.Since(began) != ConfirmWait {
			t.Errorf("after %s: %v", time.Since(began), report)
		}
		next, _ := start(t, &registry)
		nextPass, _ := gate.Begin(next.Context())
		_ = nextPass.Send(func() error { return releaser.note("the next run") })
		want := []string{"witness[7]", "press", "release[7] [1] (3,4)", "restore", "witness[]", "the next run"}
		if !slices.Equal(releaser.entries, want) {
			t.Errorf("got %q", releaser.entries)
		}
	})
}

func TestAPauseOrAHoldEndsThePassAndKeepsTheGateShut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate("desk", &diary{})
		run, _ := start(t, new(Registry))
		run.Attach(gate)
		for _, shut := range []func() (open func()){gate.Hold, func() func() { run.Pause(); return func() { run.Resume() } }} {
			pass, _ := gate.Begin(run.Context())
			began := time.Now()
			time.AfterFunc(time.Minute, shut())
			if _, err := gate.Begin(run.Context()); err != nil || time.Since(began) != time.Minute {
				t.Errorf("the gate opened after %s: %v", time.Since(began), err)
			}
			if err := pass.Send(func() error { return nil }); !errors.Is(err, ErrInterrupted) {
				t.Errorf("the old pass gave %v", err)
			}
		}
	})
}
