package fleet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// showAfter keeps a hiccup that the next try gets over from being reported.
	showAfter = time.Second
	// forgetAfter is longer than the gap between any two tries, so a fault that is this old is no longer being retried.
	forgetAfter = 15 * time.Second
)

// The things that a member keeps trying to do. Each completes "cannot ...".
const (
	connecting     = "reach the server"
	joining        = "join"
	takingTasks    = "take tasks"
	fetchingKey    = "ask a submitter for a task's key"
	beating        = "send heartbeats"
	storingResult  = "store a task's result"
	storingStop    = "store a stop"
	watchingFleet  = "watch the fleet"
	watchingStops  = "watch for stops"
	watchingKeys   = "watch the members' keys"
	receivingOrder = "receive orders"
)

// faults records what a member keeps failing at, so that nothing is retried in silence. Its zero value is ready.
type faults struct {
	mu      sync.Mutex
	failing map[string]*fault // by activity
	// denial is the server's latest refusal of a subject. The call that it refused only times out.
	denial   error
	deniedAt time.Time
	// deaf is its refusal of a subscription, which lasts until the next connection.
	deaf error
}

type fault struct {
	err         error
	first, last time.Time
	logged      bool
}

func (f *fault) lasts() bool {
	return f.last.Sub(f.first) >= showAfter && time.Since(f.last) < forgetAfter
}

// note records how one try went, and returns its error with the best cause that is known.
func (f *faults) note(activity string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.failing[activity]
	if err == nil {
		if known != nil && known.logged {
			slog.Info("fleet: reins can " + activity + " again")
		}
		delete(f.failing, activity)
		return nil
	}
	if (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout)) && time.Since(f.deniedAt) < 2*callLimit {
		err = f.denial
	}
	if known == nil || time.Since(known.last) >= forgetAfter {
		known = &fault{first: time.Now()}
	}
	known.err, known.last = err, time.Now()
	if known.lasts() && !known.logged {
		known.logged = true
		slog.Warn("fleet: reins cannot "+activity+", and keeps trying", "error", err)
	}
	if f.failing == nil {
		f.failing = map[string]*fault{}
	}
	f.failing[activity] = known
	return err
}

// noteServerError takes an error that the server sent in answer to no call.
func (f *faults) noteServerError(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A retry is refused several times a second.
	if time.Since(f.deniedAt) >= forgetAfter {
		slog.Warn("fleet: the server reports an error", "error", err)
	}
	f.denial, f.deniedAt = err, time.Now()
	if errors.Is(err, nats.ErrPermissionViolation) && strings.Contains(err.Error(), "Subscription") {
		f.deaf = err
	}
}

// noteConnected forgets what was true of the last connection only.
func (f *faults) noteConnected() {
	_ = f.note(connecting, nil)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.deaf = nil
}

// latest returns the last error of an activity that has not worked since, or nil.
func (f *faults) latest(activity string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.failing[activity]; known != nil {
		return known.err
	}
	return nil
}

// String lists the faults that last, as in "cannot take tasks: ...". It is empty if there are none.
func (f *faults) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var lines []string
	for _, activity := range slices.Sorted(maps.Keys(f.failing)) {
		if known := f.failing[activity]; known.lasts() {
			lines = append(lines, fmt.Sprintf("cannot %s: %v", activity, known.err))
		}
	}
	if f.deaf != nil {
		lines = append(lines, fmt.Sprintf("cannot %s: %v", receivingOrder, f.deaf))
	}
	return strings.Join(lines, "; ")
}
