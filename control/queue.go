package control

import (
	"slices"
	"sync"
)

// Queue leases a fixed number of desktops, first come, first served. A ticket
// may also claim things that only one can hold, and lets others pass while it waits for them.
type Queue struct {
	size int

	mu      sync.Mutex
	holders []*Ticket
	waiting []*Ticket // oldest first
}

// Ticket is a place in a Queue.
type Ticket struct {
	queue  *Queue
	claims []string
	ready  chan struct{}
}

// NewQueue returns a queue in which size tickets hold a lease at once.
func NewQueue(size int) *Queue { return &Queue{size: size} }

// Join takes the last place. No two tickets with a claim in common hold a lease at once. The caller must call Leave.
func (q *Queue) Join(claims ...string) *Ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &Ticket{queue: q, claims: claims, ready: make(chan struct{})}
	q.waiting = append(q.waiting, t)
	q.grant()
	return t
}

func (q *Queue) grant() {
	for i := 0; i < len(q.waiting) && len(q.holders) < q.size; {
		next := q.waiting[i]
		if holder, _ := q.claimHolder(next); holder != nil {
			i++
			continue
		}
		q.holders, q.waiting = append(q.holders, next), slices.Delete(q.waiting, i, i+1)
		close(next.ready)
	}
}

// claimHolder returns the holder of the first of t's claims that is held, or nil.
func (q *Queue) claimHolder(t *Ticket) (holder *Ticket, claim string) {
	for _, claim := range t.claims {
		for _, holder := range q.holders {
			if slices.Contains(holder.claims, claim) {
				return holder, claim
			}
		}
	}
	return nil, ""
}

// Ready is closed once the ticket holds a lease.
func (t *Ticket) Ready() <-chan struct{} { return t.ready }

// Holds reports whether the ticket has been given a lease.
func (t *Ticket) Holds() bool {
	select {
	case <-t.ready:
		return true
	default:
		return false
	}
}

// Blockers returns the holders of which one must leave before the ticket can have a lease:
// the one that holds a claim of its, with that claim, or else all of them.
func (t *Ticket) Blockers() (holders []*Ticket, claim string) {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.Holds() {
		return nil, ""
	}
	if holder, claim := q.claimHolder(t); holder != nil {
		return []*Ticket{holder}, claim
	}
	return slices.Clone(q.holders), ""
}

// Leave gives up the place or the lease.
func (t *Ticket) Leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	isThis := func(other *Ticket) bool { return other == t }
	q.holders, q.waiting = slices.DeleteFunc(q.holders, isThis), slices.DeleteFunc(q.waiting, isThis)
	q.grant()
}
