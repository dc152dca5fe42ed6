package loop

import (
	"sync"

	"reins/agent/planner"
)

// Inbox holds the person's messages to a live run until its next turn. Its zero value is ready.
type Inbox struct {
	mu     sync.Mutex
	text   string
	closed bool
}

// Put reports whether the run will still read the message.
func (i *Inbox) Put(text string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.closed {
		i.text = planner.JoinMessages(i.text, text)
	}
	return !i.closed
}

// HasUnread reports whether a message waits.
func (i *Inbox) HasUnread() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.text != ""
}

// refuseIfUnread fails an action that was planned before a message.
func (i *Inbox) refuseIfUnread() error {
	if i.HasUnread() {
		return planner.ErrWithdrawn
	}
	return nil
}

func (i *Inbox) take() (text string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	text, i.text = i.text, ""
	return text
}

func (i *Inbox) closeIfEmpty() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.closed = i.closed || i.text == ""
	return i.text == ""
}

// close returns what was never read.
func (i *Inbox) close() string {
	i.mu.Lock()
	i.closed = true
	i.mu.Unlock()
	return i.take()
}
