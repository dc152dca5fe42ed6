package agent

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"reins/agent/loop"
	"reins/agent/planner"
	"reins/agent/planner/mcpclient"
	"reins/agent/planner/model"
	"reins/agent/planner/script"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktops"
)

// role is all that the kind of a task's planner decides about its run.
type role struct {
	// newLoop makes the planner, and its way to run subtasks, once the run exists.
	newLoop func(*run) loop.Options
	// tracker is nil unless the planner is a script.
	tracker planner.Tracker
	// client is nil unless the planner is an MCP client.
	client *desktops.Client
	// model is what the task is listed as being planned by; "" for a script.
	model string
	// takesMessages says that the person can write to a live run.
	takesMessages bool
	// listsSkills and connectsServers say what setup adds to the tools.
	listsSkills, connectsServers bool

	// needsDesktop refuses the task at once if there is none, and sendsInput if no chord would stop it.
	needsDesktop, sendsInput bool
	// beginsOnDesktop queues the run as it is admitted, so that such runs keep their order. Others queue at the first call that needs the desktop.
	beginsOnDesktop bool
}

// planTask checks a new task's request.
func (r *Runner) planTask(request Request) (*plan, error) {
	// A model is told the goal, also one that takes a script over.
	request.Goal = r.options.Secrets.Mask(strings.TrimSpace(request.Goal))
	switch err := request.checkKind(); {
	case err != nil:
		return nil, err
	case request.On != "":
		return nil, refuse(NotNow, "this daemon is in no fleet: start it with `reins serve --fleet URL`")
	case request.isScript():
		return r.planScript(request, earlierRuns{})
	case len(request.Set) > 0 || request.Rows != nil || request.Output != "":
		return nil, refuse(Invalid, "values, rows and output are for a script, not for a goal")
	}
	return r.planGoal(request, model.History{Unheard: planner.News{Message: request.Goal}})
}

// planScript goes on from where earlier runs have left the script, if there were any.
func (r *Runner) planScript(request Request, earlier earlierRuns) (*plan, error) {
	return r.makePlan(request, r.options.Tools.All(), func(p *plan) (role, error) {
		p.Script.Goal = p.Goal
		screen, noDesktop := r.screenSize(p)
		steps, err := script.New(p.Script, script.Options{
			Values: p.Values, From: earlier.cursor, HandOver: p.Model != "", Private: p.Desktop == PrivateDesktop && !p.Sandbox, Tools: p.tools, View: tools.NewView(screen, tools.ScreenPixels),
		})
		if err != nil {
			return role{}, err
		}
		sink, err := r.outputFile(p, earlier)
		if err != nil {
			return role{}, err
		}
		steps.CopyOutputTo(sink)
		// Known from the start, they are neither stored with the script nor shown in a request for later steps.
		for position, passwords := range steps.Passwords() {
			p.secrets.AddPasswords(passwords, position)
		}
		return role{
			newLoop: func(run *run) loop.Options {
				return loop.Options{Planner: steps, Subtask: subtasks{run: run, model: p.Model}.start}
			},
			tracker:         steps,
			connectsServers: p.tools.Has("mcp") && (steps.Uses("mcp") || steps.Uses("subtask")),
			needsDesktop:    steps.NeedsDesktop(),
			sendsInput:      slices.ContainsFunc(p.tools, func(tool tools.Tool) bool { return tool.SendsInput && steps.Uses(tool.Name) }),
			beginsOnDesktop: noDesktop == nil && steps.BeginsOnDesktop(),
		}, r.checkStandby(p)
	})
}

// checkStandby makes sure of the model that is to take a script over, if there is one.
func (r *Runner) checkStandby(p *plan) error {
	if p.Model == "" {
		return nil
	}
	if !p.tools.Has("subtask") {
		return errors.New("a model takes a script over as a subtask: add subtask to the tools")
	}
	_, err := r.options.Models.Open(p.Model, p.config, nil)
	return err
}

// planGoal has a model go on from a history.
func (r *Runner) planGoal(request Request, history model.History) (*plan, error) {
	return r.makePlan(request, append(slices.Clip(r.options.Tools.All()), askUserTool()), func(p *plan) (role, error) {
		p.Model = cmp.Or(p.Model, r.options.Models.Default(p.config))
		connects := p.tools.Has("mcp")
		p.tools = r.options.Tools.ForModel(p.tools, p.Knowledge)
		_, err := r.options.Models.Open(p.Model, p.config, p.tools)
		// What a model will call is not known, but a person who allows it these expects it to.
		meantForDesktop := slices.ContainsFunc(p.allow, func(scope hitl.Scope) bool { return scope.Kind() == hitl.Input || scope == hitl.Launch })
		return role{
			newLoop: func(run *run) loop.Options {
				budget := model.StartBudget(run.control.Context(), p.config.Budgets, run.journal)
				return loop.Options{Planner: run.newModel(p.Model, budget, history), Subtask: subtasks{run: run, model: p.Model, budget: budget}.start}
			},
			model: p.Model, takesMessages: true, listsSkills: true, connectsServers: connects,
			needsDesktop: meantForDesktop, beginsOnDesktop: meantForDesktop, sendsInput: anySendsInput(p.tools),
		}, err
	})
}

// planClient plans the run of an MCP session.
func (r *Runner) planClient(session *ClientSession, request Request) (*plan, error) {
	return r.makePlan(request, r.options.Tools.ForClients(), func(p *plan) (role, error) {
		// A client's model remembers what it has read from one session to the next.
		p.secrets.Withheld = &r.withheldFromClients
		return role{
			newLoop: func(run *run) loop.Options {
				session.planner = mcpclient.New(mcpclient.Options{Session: session.ctx, IdleAfter: p.config.Clocks.MCPIdle, Holds: run.consent.Has})
				return loop.Options{Planner: session.planner}
			},
			client: &desktops.Client{Name: p.Name, Left: session.ctx.Done()}, model: ClientModel, sendsInput: anySendsInput(p.tools),
		}, nil
	})
}

func anySendsInput(offered tools.Registry) bool {
	return slices.ContainsFunc(offered, func(tool tools.Tool) bool { return tool.SendsInput })
}
