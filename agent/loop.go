package agent

import (
	"context"
	"errors"

	"reins/agent/planner"
	"reins/control"
	"reins/store/redact"
)

// loop takes turns until the planner is done, or something ends the run.
func (r *run) loop(ctx context.Context) error {
	r.budget = r.startBudget(ctx)
	defer r.budget.clock.Stop()
	for {
		if err := control.AwaitResume(ctx); err != nil {
			return err
		}
		if err := r.budget.check(); err != nil {
			return err
		}
		done, err := r.turn(ctx)
		// A message that came in the last moment keeps the run going.
		if _, asks := errors.AsType[*needsInput](err); (done || asks) && r.inbox.closeIfEmpty() || err != nil && !asks {
			return err
		}
	}
}

// turn is one decision with all its calls, on one step clock.
func (r *run) turn(ctx context.Context) (done bool, err error) {
	ctx, clock := control.StartClock(ctx, "step", r.config.Clocks.Step)
	defer clock.Stop()
	r.observe(ctx)
	calls, err := r.decide(ctx)
	if errors.Is(err, planner.ErrGoOn) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	for _, call := range calls {
		if err := control.AwaitResume(ctx); err != nil {
			return false, err
		}
		// What was planned before a correction is not carried out after it.
		if r.inbox.waiting() {
			return false, nil
		}
		r.uncoverFor(ctx, call)
		result := r.step(ctx, call)
		r.news.Results = append(r.news.Results, result)
		if question := r.takeQuestion(); question != nil {
			return false, question
		}
		if result.Err != nil {
			break
		}
	}
	if err := context.Cause(ctx); err != nil || len(calls) == 0 {
		return err == nil, err
	}
	return false, r.watchForRepeats(ctx, calls)
}

// observe gives a planner the look at the desktop that it wants before each turn.
func (r *run) observe(ctx context.Context) {
	tool := r.traits.Observe
	if r.news.Observed != nil || r.saw || !r.tools.Has(tool) {
		return
	}
	if last := len(r.news.Results) - 1; last >= 0 && r.lastTool == tool && (tool != "screenshot" || r.news.Results[last].Picture == r.journal.screen) {
		r.news.Observed = &planner.Result{Picture: r.news.Results[last].Picture}
	} else if result := r.step(ctx, planner.Call{Tool: tool}); result.Err != nil {
		r.news.Observed = &planner.Result{Text: "The desktop could not be looked at: " + result.Err.Error()}
	} else {
		r.news.Observed = &result
	}
	r.saw = true
}

// decide hands the planner its news.
func (r *run) decide(ctx context.Context) ([]planner.Call, error) {
	if r.scripted() {
		return r.planner.Next(ctx, r.takeNews(), nil)
	}
	return r.askModel(ctx)
}

// takeView has coordinates follow the last full screenshot. Calls that were planned before it came must not.
func (r *run) takeView() {
	if r.nextView != nil {
		r.setView(*r.nextView)
		r.nextView = nil
	}
}

func (r *run) takeNews() (news planner.News) {
	news, r.news = r.news, planner.News{}
	r.takeView()
	// A message is for the task's own planner, and ends a subtask.
	if r.depth == 0 {
		news.Message = joinMessages(news.Message, r.inbox.take())
	}
	if redact.HasMark(news.Message) {
		r.secrets.withheld.Store(true)
	}
	return news
}
