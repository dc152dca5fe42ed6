package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"sync/atomic"
	"time"

	"reins/agent/latch"
	"reins/control"
	"reins/store/config"
	"reins/tools/spelling"
	"reins/ui/fleet/fleetinfo"
	"reins/ui/wire"
)

// Stopped is the outcome of StopOrKill.
type Stopped struct {
	wire.StoppedAll
	// Killed says that the daemon did not answer. Its watchdog lets go of what it held.
	Killed bool `json:"killed,omitempty"`
	// Ended says that the daemon has ended by itself, and its runs with it, as it does once it has lost its home.
	Ended bool `json:"ended,omitempty"`
	// Started says that a daemon was started, to stop the tasks that the last one sent to the fleet.
	Started bool `json:"started,omitempty"`
	// Answered says that the report is a daemon's.
	Answered bool `json:"-"`
}

// StopOrKill calls the package's StopOrKill with this client's home.
func (c *Client) StopOrKill(ctx context.Context, id string) (Stopped, error) {
	return StopOrKill(ctx, c.home, id)
}

// StopOrKill stops one task or, with no ID, all, whatever state the daemon is in.
func StopOrKill(ctx context.Context, home config.Home, id string) (Stopped, error) {
	_, wasRunning := home.DaemonPID()
	stopped, err := askToStop(ctx, home, id)
	silent := errors.Is(err, errSilent)
	if silent || id == "" && !stopped.Answered {
		recordStop(home)
	}
	if silent {
		stopped.Killed, err = true, kill(home)
	}
	stray, killed, strayErr := EndStray(home)
	stopped.Killed = stopped.Killed || killed
	stopped.Ended = (wasRunning || stray) && !stopped.Killed && !stopped.Answered
	err = errors.Join(err, strayErr)
	if err != nil || stopped.Answered {
		return stopped, err
	}
	if fleetinfo.IsTask(id) {
		return stopped, fmt.Errorf("%w here, so the stop cannot be passed on to the fleet", ErrNoDaemon)
	}
	if id == "" {
		err = stopInFleet(ctx, home, &stopped)
	}
	return stopped, err
}

var errSilent = errors.New("the daemon does not answer")

// askToStop fails with errSilent unless the daemon has stopped its own runs within answerWait. The fleet may take longer.
func askToStop(ctx context.Context, home config.Home, id string) (stopped Stopped, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	giveUp := time.AfterFunc(answerWait, cancel)
	defer giveUp.Stop()
	var waitsForFleet atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: func(int, textproto.MIMEHeader) error {
		waitsForFleet.Store(true)
		giveUp.Reset(2 * fleetinfo.StopWait)
		return nil
	}})
	for ; ctx.Err() == nil; _ = control.Sleep(ctx, poll) {
		c, err := Find(ctx, home)
		switch {
		case errors.Is(err, ErrNoDaemon):
			return stopped, nil
		case err != nil:
			continue
		case id == "":
			stopped.StoppedAll, err = post[wire.StoppedAll](ctx, c, "tasks/stop-all", struct{}{})
		default:
			stopped.Report, err = c.Stop(ctx, id)
		}
		refusal, refused := errors.AsType[*Refusal](err)
		if err == nil || refused && (refusal.Status == http.StatusNotFound || fleetinfo.IsTask(id)) {
			stopped.Answered = true
			if id != "" && waitsForFleet.Load() {
				stopped.InFleet = stopped.Unconfirmed
			}
			return stopped, err
		}
	}
	return Stopped{}, errSilent
}

// recordStop sets the latch in place of a daemon that did not answer. Otherwise an MCP bridge,
// a shell loop or a command that is just starting would start a new daemon and carry on.
func recordStop(home config.Home) {
	stop := latch.Open(home)
	stop.StoppedAll(control.StoppedBy("the command line"))
	stop.Flush()
}

// stopInFleet stops what a daemon that is gone has sent to the fleet, if anything. It takes a new daemon to do that.
func stopInFleet(ctx context.Context, home config.Home, stopped *Stopped) error {
	live, err := fleetinfo.StopAtNextStart(home)
	if !live {
		return nil
	}
	stopped.Unconfirmed, stopped.InFleet = []string{fleetinfo.Server}, []string{fleetinfo.Server}
	if err != nil {
		return fmt.Errorf("your tasks in the fleet may go on: %w", err)
	}
	settings, err := home.Load(spelling.Hint)
	if err != nil || settings.Fleet.URL == "" {
		return errors.New("your tasks in the fleet may go on, as reins is not running here: they are stopped as soon as `reins serve` joins the fleet again")
	}
	c, err := Ensure(ctx, home)
	var report wire.StoppedAll
	if err == nil {
		report, err = post[wire.StoppedAll](ctx, c, "tasks/stop-all", struct{}{})
	}
	if err != nil {
		return fmt.Errorf("your tasks in the fleet may go on: %w", err)
	}
	stopped.StoppedAll, stopped.Started = report, true
	return nil
}

// EndStray waits for the exit of a daemon whose home folder was moved or replaced under it.
// Such a daemon should end by itself, and is killed if it does not.
func EndStray(home config.Home) (found, killed bool, err error) {
	spare, err := home.Spare()
	if err != nil {
		return false, false, nil //nolint:nilerr // then no daemon has a lock there either
	}
	isStray := func() bool {
		pid, running := spare.DaemonPID()
		named, _ := home.DaemonPID()
		return running && pid != named
	}
	for deadline := time.Now().Add(strayWait); isStray(); time.Sleep(poll) {
		if time.Now().After(deadline) {
			return true, true, kill(spare)
		}
		found = true
	}
	return found, false, nil
}
