package desktops

import (
	"context"
	"slices"
	"sync"
	"time"

	"reins/control"
)

// quitWait is how long the programs on kept desktops may hold up the daemon's quit.
const quitWait = 2 * time.Second

// keptDesk is a private desktop that no run is using: an MCP client's, or that
// of a task that waits for an answer. It holds its lease, so it counts towards private.max.
type keptDesk struct {
	key    string
	taskID string // of the last task that used it
	desk   Desk
	ticket *control.Ticket
	// clientLeft is closed when its MCP client has gone. It is nil for a task's desktop.
	clientLeft <-chan struct{}
	notify     func(text string)
	state      keptState // guarded by keptDesks.mu
}

type keptState int

const (
	available keptState = iota
	// unsaved is available to its owner alone: a window would not close, and may hold unsaved work.
	unsaved
	// reserved is about to be taken by its owner, whose run shares its lease.
	reserved
	evicting
)

func (k *keptDesk) abandoned() bool {
	select {
	case <-k.clientLeft:
		return true
	default:
		return false
	}
}

func (k *keptDesk) close() {
	k.desk.end()
	k.ticket.Leave()
}

// keptDesks are all of them. The zero value is ready.
type keptDesks struct {
	mu      sync.Mutex
	list    []*keptDesk   // oldest first
	changed chan struct{} // nil while nobody waits for a change
}

// watch returns a channel that is closed when a desktop next becomes available, and how many are kept now.
func (k *keptDesks) watch() (changed <-chan struct{}, count int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.changed == nil {
		k.changed = make(chan struct{})
	}
	return k.changed, len(k.list)
}

func (k *keptDesks) notifyLocked() {
	if k.changed != nil {
		close(k.changed)
		k.changed = nil
	}
}

func (k *keptDesks) put(kept *keptDesk) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.list = append(k.list, kept)
	k.notifyLocked()
}

// remove takes out the first desktop that matches, or returns nil.
func (k *keptDesks) remove(matches func(*keptDesk) bool) *keptDesk {
	k.mu.Lock()
	defer k.mu.Unlock()
	at := slices.IndexFunc(k.list, matches)
	if at < 0 {
		return nil
	}
	kept := k.list[at]
	k.list = slices.Delete(k.list, at, at+1)
	return kept
}

// reserve returns the lease of the desktop that is kept under key, or nil. The caller must then take or release it.
func (k *keptDesks) reserve(key string) *control.Ticket {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, kept := range k.list {
		if kept.key == key && (kept.state == available || kept.state == unsaved) {
			kept.state = reserved
			return kept.ticket
		}
	}
	return nil
}

// take hands over the desktop that holds a lease, or returns nil.
func (k *keptDesks) take(lease *control.Ticket) *keptDesk {
	return k.remove(func(kept *keptDesk) bool { return kept.ticket == lease })
}

// release ends a reservation or an eviction, and reports whether a kept desktop holds the lease.
func (k *keptDesks) release(lease *control.Ticket, state keptState) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, kept := range k.list {
		if kept.ticket == lease {
			kept.state = state
			k.notifyLocked()
			return true
		}
	}
	return false
}

// discard ends the desktop that is kept for a task, if there is one.
func (k *keptDesks) discard(taskID string) {
	if kept := k.remove(func(kept *keptDesk) bool { return kept.taskID == taskID && kept.state != reserved }); kept != nil {
		kept.close()
	}
}

func (k *keptDesks) has(key string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.ContainsFunc(k.list, func(kept *keptDesk) bool { return kept.key == key })
}

func (k *keptDesks) holdingLocked(tickets []*control.Ticket) []*keptDesk {
	return slices.DeleteFunc(slices.Clone(k.list), func(kept *keptDesk) bool { return !slices.Contains(tickets, kept.ticket) })
}

// tasksHolding names the tasks for which those of the tickets are kept.
func (k *keptDesks) tasksHolding(tickets []*control.Ticket) (ids []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, kept := range k.holdingLocked(tickets) {
		ids = append(ids, kept.taskID)
	}
	return ids
}

// beginEviction picks a desktop among those that block a run, or returns nil. The caller must then discard
// or release it. A connected client's is never picked, and a waiting task's only if no run is left to make room by ending.
func (k *keptDesks) beginEviction(blockers []*control.Ticket) *keptDesk {
	k.mu.Lock()
	defer k.mu.Unlock()
	candidates := k.holdingLocked(blockers)
	allKept := len(candidates) == len(blockers)
	candidates = slices.DeleteFunc(candidates, func(kept *keptDesk) bool { return kept.state != available })
	at := slices.IndexFunc(candidates, (*keptDesk).abandoned)
	if at < 0 && allKept {
		at = slices.IndexFunc(candidates, func(kept *keptDesk) bool { return kept.clientLeft == nil })
	}
	if at < 0 {
		return nil
	}
	candidates[at].state = evicting
	return candidates[at]
}

// closeAll is for the daemon's quit. That is a stop, so no window is asked to close.
func (k *keptDesks) closeAll() {
	k.mu.Lock()
	all := k.list
	k.list = nil
	k.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), quitWait)
	defer cancel()
	var wg sync.WaitGroup
	for _, kept := range all {
		wg.Go(func() {
			if kept.desk.Programs.AwaitIdle(ctx) != nil {
				kept.notify("reins quit, and ended this task's private desktop while its programs were at work")
			} else if windows, _ := kept.desk.Seat.Desktop().List(); len(windows) > 0 {
				kept.notify("reins quit, and ended this task's private desktop with the windows that were open on it")
			}
			kept.close()
		})
	}
	wg.Wait()
}
