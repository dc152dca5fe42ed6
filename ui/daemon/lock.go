package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"reins/store/config"
)

// lockWait outlasts a client that is only looking whether the lock is held.
const lockWait = 250 * time.Millisecond

// lockHome makes this process the home's one daemon.
func lockHome(ctx context.Context, home config.Home) (unlock func(), err error) {
	if err := home.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(home.LockPath())
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		pid, _ := home.DaemonPID()
		return nil, fmt.Errorf("reins is already running for %s, as process %d: use that one, end it with `reins quit`, or set another REINS_HOME", home, pid)
	} else if err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Unlock() } // the process's end would do it too
	home.WithdrawDaemon()
	if err := os.WriteFile(home.PIDPath(), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		unlock()
		return nil, fmt.Errorf("%w: free some space on that disk, then try again", err)
	}
	return unlock, nil
}
