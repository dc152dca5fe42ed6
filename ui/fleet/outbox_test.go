package fleet

import (
	"errors"
	"testing"
	"testing/synctest"

	"reins/store/config"
	"reins/ui/fleet/fleetinfo"
)

func newOutbox(t *testing.T) (*outbox, config.Home) {
	o, home := &outbox{}, config.Home(t.TempDir())
	o.init(home)
	t.Cleanup(o.flush)
	return o, home
}

func TestAStopIsKeptUntilTheServerHasTheLatestOne(t *testing.T) {
	o, home := newOutbox(t)
	first, second := o.beginStop(), o.beginStop()
	o.noteRecorded(first, 1)
	if !fleetinfo.StoppingLatch(home).IsSet() {
		t.Error("a restart would forget the second stop")
	}
	o.noteRecorded(second, 1)
	if fleetinfo.StoppingLatch(home).IsSet() {
		t.Error("a restart would repeat a stop that the server has")
	}
}

func TestASubmissionThatAStopOvertookIsRefused(t *testing.T) {
	o, _ := newOutbox(t)
	before := o.stopCount()
	o.beginStop()
	if _, err := o.admit(t.Context(), before); !errors.Is(err, errStoppedMeanwhile) {
		t.Errorf("got %v", err)
	}
}

func TestALaterSubmissionWaitsUntilTheServerHasTheStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, home := newOutbox(t)
		stop := o.beginStop()
		admitted := make(chan error, 1)
		go func() {
			_, err := o.admit(t.Context(), stop)
			admitted <- err
		}()
		synctest.Wait()
		if len(admitted) > 0 {
			t.Fatal("it did not wait")
		}
		o.noteRecorded(stop, 1)
		if err := <-admitted; err != nil || !fleetinfo.SentLatch(home).IsSet() {
			t.Errorf("it was not admitted and noted on disk: %v", err)
		}
	})
}

func TestSentJobsAreForgottenOnlyIfNoneWasSentMeanwhile(t *testing.T) {
	o, home := newOutbox(t)
	send := func() {
		finish, err := o.admit(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		finish()
	}
	send()
	o.forgetSent(func() bool {
		send()
		return true
	})
	if !fleetinfo.SentLatch(home).IsSet() {
		t.Error("the second job was forgotten")
	}
	o.forgetSent(func() bool { return true })
	if fleetinfo.SentLatch(home).IsSet() {
		t.Error("the jobs are still noted after they have ended")
	}
}
