package agent

import (
	"context"

	"reins/agent/planner"
	"reins/control"
)

// loop takes turns until the planner is done, or something ends the run.
func (r *run) loop(ctx context.Context) error {
	for turn := 1; ; turn++ {
		if err := control.AwaitResume(ctx); err != nil {
			return err
		}
		if done, err := r.turn(ctx, turn); done || err != nil {
			return err
		}
	}
}

// turn is one decision with all its calls, on one step clock.
func (r *run) turn(ctx context.Context, turn int) (done bool, err error) {
	ctx, clock := control.StartClock(ctx, "step", r.config.Clocks.Step)
	defer clock.Stop()
	calls, err := r.decide(ctx, turn)
	if err != nil {
		return false, err
	}
	for _, call := range calls {
		if err := control.AwaitResume(ctx); err != nil {
			return false, err
		}
		result := r.step(ctx, call)
		r.news.Results = append(r.news.Results, result)
		if result.Err != nil {
			break
		}
	}
	return len(calls) == 0, context.Cause(ctx)
}

// decide hands the planner its news.
func (r *run) decide(ctx context.Context, turn int) ([]planner.Call, error) {
	if r.isScript() {
		return r.planner.Next(ctx, r.takeNews(), nil)
	}
	return r.askModel(ctx, turn)
}

func (r *run) takeNews() (news planner.News) {
	news, r.news = r.news, planner.News{}
	return news
}
