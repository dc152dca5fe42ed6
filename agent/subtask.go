package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"reins/agent/loop"
	"reins/agent/planner"
	"reins/agent/planner/model"
	"reins/tools"
)

// maxDepth is how many subtasks may lie inside one another.
const maxDepth = 2

// subtasks starts those of one loop. Each is a second loop, with a model of its own, over the run's executor.
type subtasks struct {
	run   *run
	depth int // of the loop that starts them
	// model is that loop's own or, for a script, the one that stands by; it may then be "".
	model string
	// budget is nil for a script, each of whose subtasks gets one of its own.
	budget *model.Budget
}

// start runs a goal to its end, and returns the model's closing words.
func (s subtasks) start(ctx context.Context, offered tools.Registry, goal, modelName string) (answer string, err error) {
	options, settings := s.run.runner.options, s.run.plan.config
	// Another model would get the screen, which only the person may decide.
	if s.budget != nil && modelName != "" && modelName != s.model {
		return "", errors.New("a subtask uses this task's model: leave model out")
	}
	inner := subtasks{run: s.run, depth: s.depth + 1, model: cmp.Or(modelName, s.model, options.Models.Default(settings)), budget: s.budget}
	if inner.budget == nil {
		inner.budget = model.StartBudget(ctx, settings.Budgets, s.run.journal)
		defer inner.budget.Stop()
	}
	offered = options.Tools.ForModel(offered, s.run.plan.Knowledge).Without(askUserTool().Name)
	if inner.depth == maxDepth {
		offered = offered.Without("subtask")
	}
	history := model.History{Unheard: planner.News{Message: s.run.plan.secrets.Mask(goal)}}
	helper := loop.New(loop.Options{
		Planner: s.run.newModel(inner.model, inner.budget, history), Executor: s.run.executor, Clocks: settings.Clocks, Depth: inner.depth, Subtask: inner.start,
	})
	defer func() { helper.Close(err) }()
	if err := helper.Prepare(ctx, offered); err != nil {
		return "", err
	}
	answer, err = helper.Run(ctx)
	if asks, ok := errors.AsType[*planner.NeedsInput](err); ok {
		return "", fmt.Errorf("the subtask was ended: %s", asks.Question)
	}
	return answer, err
}

// newModel returns the planner for a model in this run.
func (r *run) newModel(name string, budget *model.Budget, history model.History) *model.Planner {
	models, settings := r.runner.options.Models, r.plan.config
	return model.New(model.Options{
		Open:    func(offered tools.Registry) (planner.Model, error) { return models.Open(name, settings, offered) },
		Journal: r.journal, Clocks: settings.Clocks, Budget: budget, Situation: r.situation, Screen: r.workspace.Snapshot, History: history,
	})
}
