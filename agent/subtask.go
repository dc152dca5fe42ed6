package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"reins/agent/planner"
	"reins/agent/planner/models"
	"reins/control"
)

// mostDepth is how many subtasks may lie inside one another.
const mostDepth = 2

// scripted is false while a script's subtask has a model at work.
func (r *run) scripted() bool { return r.depth == 0 && r.isScript() }

// nest runs the loop for a goal with a planner of its own, on the run's
// goroutine, and returns its closing words. All else is the run's.
func (r *run) nest(ctx context.Context, goal, model string) (string, error) {
	// Another model would get the screen, which only the person may decide.
	if model != "" && !r.scripted() && model != r.planningModel {
		return "", errors.New("a subtask uses this task's model: leave model out")
	}
	outer, offered, parent, clocks, view := r.mind, r.tools, r.planner, r.config.Clocks, r.env.Load().View
	defer func() {
		r.mind, r.tools, r.planner, r.config.Clocks = outer, offered, parent, clocks
		r.saw = false
		r.setView(view)
	}()
	budget := outer.budget
	if r.scripted() {
		budget = r.startBudget(ctx)
		defer budget.clock.Stop()
	}
	r.mind = mind{depth: outer.depth + 1, budget: budget, planningModel: cmp.Or(model, outer.planningModel), news: planner.News{Message: r.mask(goal)}}
	if err := r.openHelper(ctx); err != nil {
		return "", err
	}
	if r.traits.Local && !outer.traits.Local {
		r.config.Clocks = clocks.ForLocalModel()
	}
	return r.nestedLoop(ctx)
}

func (r *run) openHelper(ctx context.Context) (err error) {
	keys, settings := r.runner.options.Keys, r.config
	if r.tools = r.runner.forModel(r.tools, r.Knowledge).Without("ask_user"); r.depth == mostDepth {
		r.tools = r.tools.Without("subtask")
	}
	r.planningModel = cmp.Or(r.planningModel, models.Default(settings, keys))
	model, offered := r.planningModel, r.tools
	if r.planner, err = control.Abandonable(ctx, func() (planner.Planner, error) { return models.Open(model, settings, keys, offered) }); err != nil {
		return err
	}
	if err := r.preparePlanner(ctx); err != nil {
		return err
	}
	r.setView(r.view())
	return nil
}

func (r *run) nestedLoop(ctx context.Context) (string, error) {
	for done := false; !done; {
		err := cmp.Or(control.AwaitResume(ctx), r.budget.check())
		if err == nil && r.inbox.waiting() {
			err = errors.New("the subtask was ended by a message from the owner")
		}
		if err == nil {
			done, err = r.turn(ctx)
		}
		if asks, ok := errors.AsType[*needsInput](err); ok {
			return "", fmt.Errorf("the subtask was ended: %s", asks.question)
		} else if err != nil {
			return "", err
		}
	}
	return r.closingWords, nil
}
