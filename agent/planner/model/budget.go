package model

import (
	"context"
	"fmt"

	"reins/agent/journal"
	"reins/agent/planner"
	"reins/control"
	"reins/store/config"
)

// Budget is what a model, with its subtasks, may use before the person is asked.
type Budget struct {
	limits  config.Budgets
	journal *journal.Journal
	// time ends when that is used up. It is no parent of the turns' contexts: the budget ends a run between two turns, never in one.
	time                 context.Context
	clock                *control.Clock
	firstStep, firstTurn int
}

// StartBudget begins to count. The caller must call Stop, unless the budget lasts as long as ctx.
func StartBudget(ctx context.Context, limits config.Budgets, log *journal.Journal) *Budget {
	time, clock := control.StartClock(ctx, "time", limits.Time)
	return &Budget{limits: limits, journal: log, time: time, clock: clock, firstStep: log.Steps(), firstTurn: log.Replies()}
}

// Stop discards the budget.
func (b *Budget) Stop() { b.clock.Stop() }

func (b *Budget) check() error {
	var spent string
	switch {
	case max(b.journal.Steps()-b.firstStep, b.journal.Replies()-b.firstTurn) >= b.limits.Steps:
		spent = fmt.Sprint(b.limits.Steps, " steps")
	case b.journal.Tokens() >= int64(b.limits.Tokens):
		spent = fmt.Sprint(b.limits.Tokens, " tokens")
	case b.time.Err() != nil:
		spent = b.limits.Time.String()
	default:
		return nil
	}
	return &planner.NeedsInput{Reason: "budget", Question: "This run has used its budget of " + spent + ". Should it go on?"}
}
