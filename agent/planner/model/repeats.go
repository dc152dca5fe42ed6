package model

import (
	"context"
	"hash/maphash"
	"slices"

	"reins/agent/planner"
	"reins/hitl"
	"reins/store"
)

const (
	// repeatWindow is how many turns back a repeat is looked for.
	repeatWindow = 8
	tellAfter    = 2
	askAfter     = 4
)

// repeats notices a model that does what it did before, to the same screen as before.
type repeats struct {
	recent []turnHash
	count  int
}

// turnHash stands for a turn's calls, and for the screen and the results after them.
type turnHash struct{ calls, outcome uint64 }

var hashSeed = maphash.MakeSeed()

// add returns how many repeats there have been since something last changed.
func (r *repeats) add(turn turnHash) int {
	switch {
	case slices.Contains(r.recent, turn):
		r.count++
	case !slices.ContainsFunc(r.recent, func(earlier turnHash) bool { return earlier.outcome == turn.outcome }):
		r.count = 0
	}
	r.recent = append(r.recent[max(0, len(r.recent)-repeatWindow+1):], turn)
	return r.count
}

// checkForRepeats tells a model that goes round in circles, and then asks the person.
func (p *Planner) checkForRepeats(ctx context.Context) error {
	calls := p.lastCalls
	p.lastCalls = nil
	// A message from the person is something new.
	if len(calls) == 0 || p.unheard.Message != "" {
		return nil
	}
	var did, told maphash.Hash
	did.SetSeed(hashSeed)
	told.SetSeed(hashSeed)
	waits, sendsInput, launches := false, false, false
	for _, call := range calls {
		tool, _ := p.tools.Find(call.Tool) // one that is unknown does none of these
		waits, sendsInput, launches = waits || tool.Waits, sendsInput || tool.SendsInput, launches || tool.Scope == hitl.Launch
		_, _ = did.WriteString(call.Tool + string(call.Args)) // it cannot fail
	}
	// Waiting for something slow is no circle.
	if waits && !sendsInput && !launches {
		p.repeats = repeats{}
		return nil
	}
	// A command whose output changes is getting somewhere; a launch names a new process each time.
	if !launches {
		for _, result := range p.unheard.Results {
			_, _ = told.WriteString(result.Text)
		}
	}
	screen, err := p.options.Screen(ctx)
	if err != nil {
		return context.Cause(ctx) // if the desktop is at fault, the next action will say so
	}
	switch count := p.repeats.add(turnHash{calls: did.Sum64(), outcome: screen ^ told.Sum64()}); {
	case count >= askAfter:
		p.repeats = repeats{}
		return &planner.NeedsInput{Reason: "repeating", Question: "The model keeps repeating itself, with no change on the screen. What should it do?"}
	case count >= tellAfter:
		p.unheard.Notice = "From reins: you are repeating yourself, and the screen is as it was. Try something else, or use ask_user."
		p.options.Journal.Note(store.Notice, "the model was told that it is repeating itself")
	}
	return context.Cause(ctx)
}
