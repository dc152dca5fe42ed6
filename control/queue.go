package control

import (
	"slices"
	"sync"
)

// Queue leases a fixed number of desktops, first come, first served.
type Queue struct {
	size int

	mu      sync.Mutex
	tickets []*Ticket // the first size of them hold a lease
}

// Ticket is a place in a Queue.
type Ticket struct {
	queue *Queue
	ready chan struct{}
}

// NewQueue returns a queue in which size tickets hold a lease at once.
func NewQueue(size int) *Queue { return &Queue{size: size} }

// Join takes the last place. The caller must call Leave.
func (q *Queue) Join() *Ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &Ticket{queue: q, ready: make(chan struct{})}
	if q.tickets = append(q.tickets, t); len(q.tickets) <= q.size {
		close(t.ready)
	}
	return t
}

// Waiting counts the tickets that hold no lease yet.
func (q *Queue) Waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return max(0, len(q.tickets)-q.size)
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

// Leave gives up the place or the lease.
func (t *Ticket) Leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(q.tickets, t)
	if place < 0 {
		return
	}
	q.tickets = slices.Delete(q.tickets, place, place+1)
	if place < q.size && len(q.tickets) >= q.size {
		close(q.tickets[q.size-1].ready)
	}
}
