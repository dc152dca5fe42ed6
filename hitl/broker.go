package hitl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"reins/control"
)

// Decision is a person's answer to a Request.
type Decision string

// Once allows one call, and Task the scope for the rest of the run.
const (
	Once Decision = "once"
	Task Decision = "task"
	Deny Decision = "deny"
)

// TimeToSee is how long a request must have been shown before a person's answer
// counts. It is longer than the gap in a double click. A program's answer names
// its request, and so the broker itself takes answers at once.
const TimeToSee = 600 * time.Millisecond

// Errors of Broker.Answer.
var (
	ErrNotPending = errors.New("no such approval is pending: it was answered, or its task has ended")
	ErrDecision   = errors.New(`the decision must be "once", "task" or "deny"`)
)

// Grant is a scope that a live run holds.
type Grant struct {
	TaskID string `json:"task_id"`
	Scope  Scope  `json:"scope"`
}

// Request asks a person to allow one call.
type Request struct {
	ID      string `json:"id"`
	TaskID  string `json:"task_id"`
	Task    string `json:"task"` // its title
	Desktop string `json:"desktop"`
	// Worker names the machine, if it is another.
	Worker string `json:"worker,omitempty"`
	Scope  Scope  `json:"scope"`
	// Also are more scopes that are asked for. Once still allows only the one call.
	Also []Scope `json:"also,omitempty"`
	Step int     `json:"step"`
	Tool string  `json:"tool"`
	// Action says in full what will happen, and Window where.
	Action  string   `json:"action"`
	Window  string   `json:"window,omitempty"`
	App     string   `json:"app,omitempty"`
	Picture *Picture `json:"picture,omitempty"`
	// Reason is the vendor's, for a safety prompt.
	Reason  string `json:"reason,omitempty"`
	Warning string `json:"warning"`
	// AfterStop marks a task that must ask because it began right after a stop.
	AfterStop bool      `json:"after_stop,omitempty"`
	AskedAt   time.Time `json:"asked_at"`
}

// Scopes lists all that is asked for.
func (r Request) Scopes() string {
	var text strings.Builder
	text.WriteString(string(r.Scope))
	for _, scope := range r.Also {
		text.WriteString(" and " + string(scope))
	}
	return text.String()
}

// Picture shows what an action is aimed at. Its numbers are screen pixels.
type Picture struct {
	Screenshot  int64   `json:"screenshot"`
	ScreenWidth int     `json:"screen_width"`
	Area        [4]int  `json:"area"` // x, y, width and height
	Target      *[2]int `json:"target,omitempty"`
}

// Broker holds the grants and pending requests of all live runs, in memory
// only. Its zero value is ready.
type Broker struct {
	mu       sync.Mutex
	consents map[*Consent]struct{}
}

// Open starts a run's consent with the given scopes. It ends with the run.
func (b *Broker) Open(run *control.Run, taskID string, allow []Scope) *Consent {
	return b.OpenWithin(nil, run, taskID, allow)
}

// OpenWithin is Open for a run that may be in a sandbox.
func (b *Broker) OpenWithin(walls *Walls, run *control.Run, taskID string, allow []Scope) *Consent {
	c := &Consent{broker: b, taskID: taskID, walls: walls, granted: map[Scope]bool{}}
	for _, scope := range allow {
		c.granted[scope] = true
	}
	b.mu.Lock()
	if b.consents == nil {
		b.consents = map[*Consent]struct{}{}
	}
	b.consents[c] = struct{}{}
	b.mu.Unlock()
	run.OnStop(c.close)
	return c
}

// Grants lists every live grant.
func (b *Broker) Grants() []Grant {
	b.mu.Lock()
	defer b.mu.Unlock()
	grants := []Grant{}
	for c := range b.consents {
		for scope := range c.granted {
			grants = append(grants, Grant{TaskID: c.taskID, Scope: scope})
		}
	}
	slices.SortFunc(grants, func(x, y Grant) int {
		return cmp.Or(cmp.Compare(x.TaskID, y.TaskID), cmp.Compare(x.Scope, y.Scope))
	})
	return grants
}

// Pending lists the requests that wait for an answer, oldest first.
func (b *Broker) Pending() []Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	requests := []Request{}
	for c := range b.consents {
		if c.pending != nil {
			requests = append(requests, c.pending.Request)
		}
	}
	slices.SortFunc(requests, func(x, y Request) int { return x.AskedAt.Compare(y.AskedAt) })
	return requests
}

// Answer settles a request. Only the first answer counts.
func (b *Broker) Answer(id string, decision Decision) error {
	if decision != Once && decision != Task && decision != Deny {
		return fmt.Errorf("%w, not %q", ErrDecision, decision)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for c := range b.consents {
		if c.pending == nil || c.pending.ID != id {
			continue
		}
		if decision == Task && c.pending.Scope != Safety {
			for _, scope := range append([]Scope{c.pending.Scope}, c.pending.Also...) {
				c.granted[scope] = true
			}
		}
		c.pending.answer <- decision
		c.pending = nil
		return nil
	}
	return ErrNotPending
}
