package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/store/config"
	"reins/tools/desktops/login"
	"reins/ui/wire"
)

const (
	// answerWait is how long a daemon has to answer a stop before it is killed.
	answerWait = time.Second
	// strayWait is how long one that has lost its home has to notice that, and to end.
	strayWait = 2 * time.Second
	startWait = 15 * time.Second
	quitWait  = 6 * time.Second
	poll      = 3 * time.Millisecond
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

// Ensure is Find, but starts the daemon if there is none, and offers it this process's login session.
func Ensure(ctx context.Context, home config.Home) (*Client, error) {
	c, err := findOrStart(ctx, home)
	if err != nil {
		return nil, err
	}
	return c, c.OfferSession(ctx)
}

// OfferSession tells the daemon of this process's login session, in case it has no desktop. It fails only if the daemon is frozen.
func (c *Client) OfferSession(ctx context.Context) error {
	session := login.Current()
	if session.Display() == (login.Display{}) {
		return nil
	}
	_, err := post[wire.Done](ctx, c, "session", wire.Offer{User: os.Getuid(), Session: session})
	if errors.Is(err, ErrFrozen) {
		return err
	}
	return nil // a daemon from before an upgrade has no such route, and the next request meets any other fault
}

func findOrStart(ctx context.Context, home config.Home) (*Client, error) {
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
	daemon, err := proc.Child{
		Program: proc.Executable(), Args: []string{"serve"}, Env: append(os.Environ(), "REINS_HOME="+string(home)),
		Dir: "/", Stdout: log, Stderr: log,
	}.Start()
	if err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() {
		<-daemon.Reaped
		said, _ := os.ReadFile(logPath)
		if len(said) == 0 {
			said = []byte("it could not even write to " + logPath + ": is that disk full?")
		}
		ended <- fmt.Errorf("the daemon did not start: %s", strings.TrimPrefix(strings.TrimSpace(string(said)), "reins: "))
	}()
	return ended, nil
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
