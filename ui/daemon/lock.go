package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"reins/store/config"
	"reins/ui/client"
)

const (
	// lockWait is longer than a client holds the lock when it checks for a running daemon.
	lockWait = 250 * time.Millisecond
	// checkHomeEvery is how long a run may go on after the daemon has lost its home.
	checkHomeEvery     = 250 * time.Millisecond
	checkIdleHomeEvery = time.Second
)

// ErrRunning says that the home has a daemon already.
var ErrRunning = errors.New("reins is already running")

// lockHome makes this process the one daemon of the home, and of its path.
func lockHome(ctx context.Context, home config.Home) (unlock func(), err error) {
	unlockHome, err := lockFolder(ctx, home)
	if err != nil {
		return nil, err
	}
	home.WithdrawDaemon()
	if _, _, err := client.EndStray(home); err != nil {
		unlockHome()
		return nil, fmt.Errorf("an earlier daemon has lost %s: %w", home, err)
	}
	spare, err := home.Spare()
	var unlockSpare func()
	if err == nil {
		unlockSpare, err = lockFolder(ctx, spare)
	}
	if err != nil {
		slog.Warn("if the home folder is moved, this daemon ends, but `reins stop` cannot wait for that", "error", err)
		return unlockHome, nil
	}
	return func() {
		unlockSpare()
		unlockHome()
	}, nil
}

func lockFolder(ctx context.Context, home config.Home) (unlock func(), err error) {
	if err := home.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(home.LockPath())
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		pid, _ := home.DaemonPID()
		return nil, fmt.Errorf("%w for %s, as process %d: use that one, end it with `reins quit`, or set another REINS_HOME", ErrRunning, home, pid)
	} else if err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Unlock() } // the process's end would do it too
	if err := os.WriteFile(home.PIDPath(), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		unlock()
		return nil, fmt.Errorf("%w: free some space on that disk, then try again", err)
	}
	return unlock, nil
}

// homeFiles are the files by which commands find this daemon, by their paths.
type homeFiles map[string]os.FileInfo

// add notes which files are at the paths now. One that is missing already shows as lost at the first check.
func (files homeFiles) add(paths ...string) {
	for _, path := range paths {
		files[path], _ = os.Stat(path)
	}
}

// check fails if a file is gone, or another has taken its place.
func (files homeFiles) check() error {
	for path, own := range files {
		now, err := os.Stat(path)
		if err != nil || !os.SameFile(own, now) {
			return fmt.Errorf("%s was moved or removed, so reins shut down: `reins stop` could not have reached it", path)
		}
	}
	return nil
}

// watchHome returns the failure of a check of the home's files, or nil once ctx has ended.
func (d *daemon) watchHome(ctx context.Context) error {
	for {
		// An idle daemon wakes less often, and at once when a run begins.
		pause, began := checkIdleHomeEvery, d.store.NextChange().Done
		if len(d.runner.Overview()) > 0 {
			pause, began = checkHomeEvery, nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-began:
		case <-time.After(pause):
		}
		if err := d.homeFiles.check(); err != nil {
			return err
		}
	}
}
