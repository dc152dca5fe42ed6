package agent

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
)

// budget is what a model's run may use before the person is asked. A script has none.
type budget struct {
	run                  *run
	time                 context.Context
	clock                *control.Clock
	firstStep, firstTurn int
}

func (r *run) startBudget(ctx context.Context) budget {
	// Its context is no parent of the turns': the budget ends a run between two, never in one.
	time, clock := control.StartClock(ctx, "time", r.config.Budgets.Time)
	return budget{run: r, time: time, clock: clock, firstStep: r.steps, firstTurn: r.replies}
}

func (b budget) check() error {
	r, limits := b.run, b.run.config.Budgets
	var spent string
	switch {
	case r.scripted():
		return nil
	case max(r.steps-b.firstStep, r.replies-b.firstTurn) >= limits.Steps:
		spent = fmt.Sprint(limits.Steps, " steps")
	case r.tokens >= int64(limits.Tokens):
		spent = fmt.Sprint(limits.Tokens, " tokens")
	case b.time.Err() != nil:
		spent = limits.Time.String()
	default:
		return nil
	}
	return &needsInput{reason: "budget", question: "This run has used its budget of " + spent + ". Should it go on?"}
}

const (
	// repeatWindow is how many turns back a repeat is looked for.
	repeatWindow = 8
	tellAfter    = 2
	askAfter     = 4
)

// repeats notices a model that does what it did before, to the same screen as before.
type repeats struct {
	recent []turnMark
	count  int
}

// turnMark is hashes of a turn's calls, and of the screen and the results after them.
type turnMark struct{ calls, screen uint64 }

var markSeed = maphash.MakeSeed()

func (p *repeats) add(mark turnMark) int {
	switch {
	case slices.Contains(p.recent, mark):
		p.count++
	case !slices.ContainsFunc(p.recent, func(earlier turnMark) bool { return earlier.screen == mark.screen }):
		p.count = 0
	}
	p.recent = append(p.recent[max(0, len(p.recent)-repeatWindow+1):], mark)
	return p.count
}

// watchForRepeats tells a model that goes round in circles, and then asks the person.
func (r *run) watchForRepeats(ctx context.Context, calls []planner.Call) error {
	if r.scripted() {
		return nil
	}
	var did, told maphash.Hash
	did.SetSeed(markSeed)
	told.SetSeed(markSeed)
	waits, acts, launches := false, false, false
	for _, call := range calls {
		tool, _ := r.tools.Find(call.Tool)
		launches = launches || tool.Scope == hitl.Launch
		waits, acts = waits || call.Tool == "wait", acts || tool.SendsInput || launches
		_, _ = did.WriteString(call.Tool + string(call.Args)) // it cannot fail
	}
	// Waiting for something slow is no circle.
	if waits && !acts {
		r.repeats = repeats{}
		return nil
	}
	// A command whose output changes is getting somewhere; a launch names a new process each time.
	if !launches {
		for _, result := range r.news.Results {
			_, _ = told.WriteString(result.Text)
		}
	}
	r.observe(ctx)
	session := r.env.Load().Seat
	screen, err := control.Abandonable(ctx, func() (uint64, error) { return session.Fingerprint(ctx) })
	if err != nil {
		return context.Cause(ctx)
	}
	switch count := r.repeats.add(turnMark{calls: did.Sum64(), screen: screen ^ told.Sum64()}); {
	case count >= askAfter:
		r.repeats = repeats{}
		return &needsInput{reason: "repeating", question: "The model keeps repeating itself, with no change on the screen. What should it do?"}
	case count >= tellAfter:
		r.news.Notice = "From reins: you are repeating yourself, and the screen is as it was. Try something else, or use ask_user."
		r.note(store.Notice, "the model was told that it is repeating itself")
	}
	return context.Cause(ctx)
}
