package control

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestATimeoutStandsStillInAPauseButNotInAWaitForThePerson(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run, _ := start(t, new(Registry))
		defer Waiting(run.Context())()
		began := time.Now()
		time.AfterFunc(4*time.Second, func() { run.Pause() })
		time.AfterFunc(4*time.Second+time.Hour, func() { run.Resume() })
		if err := Wait(WithRunOf(context.Background(), run.Context()), 10*time.Second); err != nil || time.Since(began) != time.Hour+10*time.Second {
			t.Errorf("after %s: %v", time.Since(began), err)
		}
	})
}

func (d *diary) Suspend() { _ = d.note("suspend") }
func (d *diary) Resume()  { _ = d.note("resume") }

func TestOutsideWorkStartsAfterAPauseAndFollowsLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run, _ := start(t, new(Registry))
		work := &diary{}
		run.Pause()
		time.AfterFunc(time.Minute, func() {
			_ = work.note("the pause ends")
			run.Resume()
		})
		if err := StartSuspendable(run.Context(), work, func() error { return work.note("start") }); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		run.Pause()
		run.Resume()
		Forget(run.Context(), work)
		run.Pause()
		if want := []string{"the pause ends", "start", "suspend", "resume"}; !slices.Equal(work.entries, want) {
			t.Errorf("got %q", work.entries)
		}
	})
}
