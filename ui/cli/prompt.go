package cli

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"reins/hitl"
	"reins/ui/client"
	"reins/ui/wire"
)

var decisions = map[string]hitl.Decision{
	"o": hitl.Once, "once": hitl.Once, "y": hitl.Once, "yes": hitl.Once,
	"t": hitl.Task, "task": hitl.Task,
	"d": hitl.Deny, "deny": hitl.Deny, "n": hitl.Deny, "no": hitl.Deny,
}

// prompt asks for approvals at the terminal. Only a terminal can answer: a
// pipe is no person, and may be feeding a loop its rows.
type prompt struct {
	*Terminal
	client *client.Client
	listen func() // starts reading, once

	mu      sync.Mutex
	pending string // the approval being asked about, or ""
	shownAt time.Time
}

func (t *Terminal) interactive() bool { return term.IsTerminal(int(t.In.Fd())) && inForeground(t.In) }

func newPrompt(ctx context.Context, t *Terminal, c *client.Client) *prompt {
	p := &prompt{Terminal: t, client: c}
	p.listen = sync.OnceFunc(func() {
		go func() {
			for lines := bufio.NewScanner(t.In); lines.Scan(); {
				p.answer(ctx, lines.Text(), time.Now())
			}
		}()
	})
	return p
}

func (p *prompt) ask(ctx context.Context, id string) {
	pending, _ := p.client.Approvals(ctx) // if the daemon has gone, the stream will say so
	at := slices.IndexFunc(pending, func(request hitl.Request) bool { return request.ID == id })
	if at < 0 {
		return
	}
	p.printStatus("%s", screenOf(p.Err).describeRequest(pending[at]))
	if !p.interactive() {
		p.printStatus("Waiting for `reins approve %s [--task]` or `reins deny %[1]s`, or for an answer in the dashboard.", id)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// What was typed before the question, perhaps by the task itself, is no answer to it.
	discardInput(p.In)
	p.pending, p.shownAt = id, time.Now()
	p.listen()
	p.printChoices()
}

func (p *prompt) printChoices() {
	fmt.Fprint(p.Err, "Allow [o]nce, allow for this [t]ask, or [d]eny? ")
}

func (p *prompt) withdraw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending != "" {
		p.pending = ""
		fmt.Fprintln(p.Err)
	}
}

func (p *prompt) answer(ctx context.Context, line string, typedAt time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending == "" {
		return
	}
	decision, known := decisions[strings.ToLower(strings.TrimSpace(line))]
	switch {
	case !known:
	case decision != hitl.Deny && typedAt.Sub(p.shownAt) < hitl.TimeToSee:
		// It was meant for the question before, as when Enter is pressed twice.
		p.printStatus("That came before you could have read the request, so it does not count.")
	default:
		err := p.client.Answer(ctx, p.pending, wire.Answer{Decision: decision, Typed: true})
		if err == nil {
			p.pending = ""
			return
		}
		p.printStatus("%v", err)
	}
	p.printChoices()
}
