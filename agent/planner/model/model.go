// Package model makes a planner of a vendor's model. It shows the model the desktop
// before each turn, logs its replies, tries again after a failure that may pass,
// keeps it within its budget, and notices when it goes round in circles.
package model

import (
	"context"
	"errors"

	"reins/agent/journal"
	"reins/agent/planner"
	"reins/control"
	"reins/store/config"
	"reins/tools"
	"reins/tools/picture"
)

// Options say what a model's planner works with.
type Options struct {
	// Open starts a conversation in which the model may call the given tools.
	Open    func(tools.Registry) (planner.Model, error)
	Journal *journal.Journal
	Clocks  config.Clocks
	// Budget may be shared with the planners of subtasks.
	Budget *Budget
	// Situation says in words where the model works.
	Situation func() string
	// Screen returns the settled screen.
	Screen func(ctx context.Context, earlier picture.Snapshot) (picture.Snapshot, error)
	// History is what the run starts from.
	History History
}

// History is a conversation between two runs.
type History struct {
	// Model holds what has been said. It is nil for a conversation that has not begun.
	Model planner.Model
	// Unheard is what it is to be told next.
	Unheard planner.News
}

// Planner is a planner.Planner. It belongs to its run's goroutine.
type Planner struct {
	options Options
	model   planner.Model // that of the history, until Prepare has opened a new one
	tools   tools.Registry
	traits  planner.Traits
	unheard planner.News
	// lastCalls are those of the model's last reply, until they have been checked for repeats.
	lastCalls []planner.Call
	lastReply int
	look      lookState
	repeats   repeats
}

// lookState says how far the look before a turn has got.
type lookState int

const (
	lookDue lookState = iota
	lookUnderWay
	lookDone
)

// New returns a planner that has not reached its model yet.
func New(options Options) *Planner {
	return &Planner{options: options, model: options.History.Model, unheard: options.History.Unheard, repeats: repeats{snapshot: options.Screen}}
}

// Prepare opens the model anew, so that a key or a setting that has been corrected counts, and gives it the history.
func (p *Planner) Prepare(ctx context.Context, offered tools.Registry) (planner.Traits, error) {
	type prepared struct {
		model  planner.Model
		traits planner.Traits
	}
	open, earlier := p.options.Open, p.model
	fresh, err := control.Abandonable(ctx, func() (fresh prepared, err error) {
		fresh.model, err = open(offered)
		if err != nil {
			return fresh, err
		}
		if heir, ok := fresh.model.(planner.Continuer); ok && earlier != nil {
			heir.ContinueFrom(earlier)
		}
		fresh.traits, err = fresh.model.Prepare(ctx)
		return fresh, err
	})
	if err != nil {
		return planner.Traits{}, err
	}
	p.model, p.traits, p.tools = fresh.model, fresh.traits, offered
	if p.traits.Local {
		p.options.Clocks = p.options.Clocks.ForLocalModel()
	}
	return p.traits, nil
}

// Next looks at the desktop if the model wants that, and otherwise asks it.
func (p *Planner) Next(ctx context.Context, news planner.News) (planner.Turn, error) {
	p.takeIn(news)
	if err := control.AwaitResume(ctx); err != nil {
		return planner.Turn{}, err
	}
	if err := p.options.Budget.check(); err != nil {
		return planner.Turn{}, err
	}
	if tool := p.toolToLook(); tool != "" {
		p.look = lookUnderWay
		return planner.Turn{Calls: []planner.Call{{Tool: tool, Reply: p.lastReply, Optional: true}}}, nil
	}
	if err := p.checkForRepeats(ctx); err != nil {
		return planner.Turn{}, err
	}
	calls, answer, err := p.ask(ctx)
	switch {
	case errors.Is(err, planner.ErrGoOn):
		return planner.Turn{}, nil
	case err != nil:
		return planner.Turn{}, err
	case len(calls) == 0:
		return planner.Turn{Done: true, Answer: answer}, checkGivenUp(answer)
	}
	for i := range calls {
		calls[i].Reply = p.lastReply
	}
	p.lastCalls, p.look = calls, lookDue
	return planner.Turn{Calls: calls}, nil
}

// takeIn adds news to what the model has not heard. The result of a look answers none of its calls.
func (p *Planner) takeIn(news planner.News) {
	p.unheard.Message = planner.JoinMessages(p.unheard.Message, news.Message)
	if news.Observed != nil {
		p.unheard.Observed = news.Observed
	}
	switch {
	case p.look != lookUnderWay:
		p.unheard.Results = append(p.unheard.Results, news.Results...)
	case len(news.Results) == 0 || errors.Is(news.Results[0].Err, planner.ErrWithdrawn):
		p.look = lookDue
	case news.Results[0].Err != nil:
		p.look, p.unheard.Observed = lookDone, &planner.Result{Text: "The desktop could not be looked at: " + news.Results[0].Err.Error()}
	default:
		p.look, p.unheard.Observed = lookDone, &news.Results[0]
	}
}

// toolToLook names the tool with which to look before the model's turn. It is "" if the
// model wants no look, or has just taken one itself, which then stands for it.
func (p *Planner) toolToLook() string {
	var last planner.Result
	var lastTool string
	if count := len(p.unheard.Results); count > 0 && count <= len(p.lastCalls) {
		last, lastTool = p.unheard.Results[count-1], p.lastCalls[count-1].Tool
	}
	tool := p.traits.Observe
	if tool == "" && last.Look == planner.LookAnyway {
		tool = "screenshot"
	}
	switch {
	case p.look == lookDone || p.unheard.Observed != nil || !p.tools.Has(tool):
		return ""
	// An enlarged region, or a file's picture, sets no view and shows too little.
	case last.SetsView && tool == "screenshot" && last.Look != planner.LookAnyway:
	case last.Picture == nil && last.Err == nil && lastTool == tool:
	// Beside other calls a look is still due, as some vendors want the screen with each of their own actions.
	case last.Picture == nil && last.Look == planner.NoLook && len(p.lastCalls) == 1:
	default:
		return tool
	}
	p.look, p.unheard.Observed = lookDone, &planner.Result{Picture: last.Picture}
	return ""
}

// Close keeps what the model has not heard, for History.
func (p *Planner) Close(unheard planner.News, _ error) { p.takeIn(unheard) }

// History returns the conversation for the task's next run, by which time the screen will have changed.
func (p *Planner) History() History {
	unheard := p.unheard
	unheard.Observed = nil
	return History{Model: p.model, Unheard: unheard}
}
