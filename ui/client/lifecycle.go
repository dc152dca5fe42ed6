package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"reins/agent/latch"
	"reins/control"
	"reins/control/proc"
	"reins/store/config"
	"reins/ui/fleet"
)

const (
	// answerWait is how long a daemon has to answer a stop before it is killed.
	answerWait = time.Second
	startWait  = 15 * time.Second
	quitWait   = 6 * time.Second
	poll       = 3 * time.Millisecond
)

// ErrNoDaemon says that no daemon runs for the home.
var ErrNoDaemon = errors.New("reins is not running")

// Find returns a client of the running daemon, and waits for one that is starting.
func Find(ctx context.Context, home config.Home) (*Client, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startWait, errors.New("the daemon is not becoming ready: `reins stop` ends it"))
	defer cancel()
	for {
		// The lock decides: after a crash, daemon.json names a port that anybody may have by now.
		pid, running := home.DaemonPID()
		if !running {
			return nil, ErrNoDaemon
		}
		if daemon, err := home.ReadDaemon(); err == nil && daemon.PID == pid {
			return New(home, daemon), nil
		}
		if err := control.Sleep(ctx, poll); err != nil {
			return nil, err
		}
	}
}

// Ensure is Find, but starts the daemon if there is none.
func Ensure(ctx context.Context, home config.Home) (*Client, error) {
	c, err := Find(ctx, home)
	if !errors.Is(err, ErrNoDaemon) {
		return c, err
	}
	exited, err := spawn(home)
	if err != nil {
		return nil, err
	}
	for {
		var failure error
		select {
		case failure = <-exited:
		case <-time.After(poll):
		}
		// Ours may have failed because another client's won the lock.
		if c, err := Find(ctx, home); !errors.Is(err, ErrNoDaemon) {
			return c, err
		}
		if failure != nil {
			return nil, failure
		}
	}
}

func spawn(home config.Home) (exited <-chan error, err error) {
	if err := home.Create(); err != nil {
		return nil, err
	}
	logPath := home.Path("daemon.log")
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := proc.Self("serve")
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = append(os.Environ(), "REINS_HOME="+string(home)), "/", log, log
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() {
		_ = cmd.Wait()
		said, _ := os.ReadFile(logPath)
		if len(said) == 0 {
			said = []byte("it could not even write to " + logPath + ": is that disk full?")
		}
		ended <- fmt.Errorf("the daemon did not start: %s", strings.TrimPrefix(strings.TrimSpace(string(said)), "reins: "))
	}()
	return ended, nil
}

// Stopped is the outcome of StopOrKill.
type Stopped struct {
	control.Report
	// Killed says that the daemon did not answer. Its watchdog lets go of what it held.
	Killed bool `json:"killed,omitempty"`
}

// StopOrKill stops one task or, with no ID, all, whatever state the daemon is in.
func StopOrKill(ctx context.Context, home config.Home, id string) (stopped Stopped, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	for ctx.Err() == nil {
		c, err := Find(ctx, home)
		if errors.Is(err, ErrNoDaemon) && fleet.IsTask(id) {
			return stopped, fmt.Errorf("%w here, so the stop cannot be passed on to the fleet", err)
		} else if errors.Is(err, ErrNoDaemon) {
			stopMCP(home)
			return stopped, nil
		}
		if err == nil {
			stopped.Report, err = c.Stop(ctx, id)
		}
		if refusal, refused := errors.AsType[*Refusal](err); err == nil || refused && (refusal.Status == http.StatusNotFound || fleet.IsTask(id)) {
			return stopped, err
		}
		_ = control.Sleep(ctx, poll)
	}
	stopMCP(home)
	return Stopped{Killed: true}, kill(home)
}

// stopMCP does for MCP what the daemon cannot: a bridge would start a new one, and go on.
func stopMCP(home config.Home) {
	stop := latch.Open(home)
	stop.SetIfInUse()
	stop.Flush()
}

func kill(home config.Home) error {
	pid, running := home.DaemonPID()
	if !running {
		return nil
	}
	if pid <= 1 {
		return fmt.Errorf("the daemon does not answer, and %s does not name it", home.PIDPath())
	}
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		return fmt.Errorf("the daemon does not answer, and cannot be killed: %w", err)
	}
	return awaitExit(home, pid)
}

func awaitExit(home config.Home, pid int) error {
	for deadline := time.Now().Add(quitWait); time.Now().Before(deadline); time.Sleep(poll) {
		if now, running := home.DaemonPID(); !running || now != pid {
			return nil
		}
	}
	return fmt.Errorf("the daemon, process %d, has not ended", pid)
}

// Quit stops every run, and returns once the daemon has ended.
func (c *Client) Quit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	if _, err := post[struct{}](ctx, c, "quit", struct{}{}); err != nil || awaitExit(c.home, c.daemon.PID) != nil {
		return kill(c.home)
	}
	return nil
}

// StopOrKill is the function of that name, for this client's home.
func (c *Client) StopOrKill(ctx context.Context, id string) (Stopped, error) {
	return StopOrKill(ctx, c.home, id)
}
