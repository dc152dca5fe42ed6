package loop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"reins/agent/journal"
	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/desktop"
)

// ApproverOptions say how a run asks.
type ApproverOptions struct {
	Consent *hitl.Consent
	Control *control.Run
	Journal *journal.Journal
	// Title and Desktop name the task in a request.
	Title   func() string
	Desktop string
	// Always are scopes that every call needs, such as that of the desktop's profile.
	Always []hitl.Scope
	// Rehearse asks before each action.
	Rehearse bool
	// AfterStop says that the run must ask because it began after a stop.
	AfterStop bool
	// Limit is how long a request waits for its answer.
	Limit time.Duration
	// Permits fails for a scope that the run may never hold, whoever approves.
	Permits func(hitl.Scope) error
	// HoldInput keeps every run's input from the person's desktop, where a prompt could be clicked.
	HoldInput func() (release func())
	// Approved is called when the person has let the run go on.
	Approved func()
}

// Approver is the one place where a call's consent is checked and asked for.
type Approver struct {
	options ApproverOptions
	consent *hitl.Consent
}

// NewApprover returns the approver of one run.
func NewApprover(options ApproverOptions) *Approver {
	return &Approver{options: options, consent: options.Consent}
}

// mustAsk reports whether confirm will put a request to the person.
func (a *Approver) mustAsk(c *call) bool {
	return c.safety != "" || a.rehearses(c) || len(a.lacking(slices.Concat(a.options.Always, c.scopes))) > 0
}

// confirm returns nil only once the run may make the call. tracker is nil unless the task is a script.
func (a *Approver) confirm(ctx context.Context, c *call, tracker planner.Tracker) error {
	if err := a.require(ctx, c, a.options.Always...); err != nil {
		return err
	}
	if c.safety != "" {
		if err := a.ask(ctx, c, hitl.Request{Scope: hitl.Safety, Reason: c.safety}); err != nil {
			return err
		}
	}
	if a.rehearses(c) {
		return a.ask(ctx, c, hitl.Request{Scope: hitl.Step, Also: a.lacking(c.scopes)})
	}
	if c.step.Position > 0 && len(a.lacking(c.scopes)) > 0 && tracker.AsksOnce() {
		return a.askForRows(ctx, c, tracker)
	}
	return a.require(ctx, c, c.scopes...)
}

// rehearses reports whether the call must be asked about only because it is an action.
func (a *Approver) rehearses(c *call) bool {
	acts := slices.ContainsFunc(c.scopes, func(scope hitl.Scope) bool { return scope != hitl.Screen })
	return a.options.Rehearse && acts && !a.consent.Has(hitl.Step)
}

func (a *Approver) lacking(scopes []hitl.Scope) []hitl.Scope {
	return slices.DeleteFunc(slices.Clone(scopes), a.consent.Has)
}

// require asks for each scope that the run does not hold.
func (a *Approver) require(ctx context.Context, c *call, scopes ...hitl.Scope) error {
	for _, scope := range scopes {
		if a.consent.Has(scope) {
			continue
		}
		if err := a.ask(ctx, c, hitl.Request{Scope: scope}); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// ask fills a request in, and puts it to the person. A refusal stops the run, unless its planner outlives failures.
func (a *Approver) ask(ctx context.Context, c *call, request hitl.Request) error {
	err := context.Cause(ctx)
	for _, scope := range append([]hitl.Scope{request.Scope}, request.Also...) {
		err = cmp.Or(err, a.options.Permits(scope))
	}
	if session := c.env.Seat; err == nil && session != nil {
		_, err = control.Abandonable(ctx, func() (struct{}, error) { return struct{}{}, session.Asking(ctx) })
	}
	if err == nil {
		err = a.awaitAnswer(ctx, a.fillIn(request, c))
	}
	// A tool that asks in the middle of its work must not go on during a pause, or while its MCP client is away.
	if err == nil {
		err = control.AwaitResume(ctx)
	}
	if refusal, refused := errors.AsType[*control.Cause](err); refused && refusal.IsStop() && !c.from.traits.OutlivesFailures {
		a.options.Control.Stop(refusal)
	}
	return err
}

// fillIn completes a request. Every way to answer shows these texts, so they are made readable here.
func (a *Approver) fillIn(request hitl.Request, c *call) hitl.Request {
	mask := a.options.Journal.Secrets().Mask
	request.Task, request.Desktop, request.AfterStop = tools.Line(a.options.Title()), a.options.Desktop, a.options.AfterStop
	request.Step, request.Tool = c.step.N, c.tool.Name
	request.Action = tools.Readable(cmp.Or(request.Action, c.words))
	request.Reason = tools.Readable(request.Reason)
	// An action that only raises a window names it in its own words, and there is nothing of it to show yet.
	onlyRaises := c.aim.Raise && len(c.aim.Points) == 0
	if slices.ContainsFunc(c.scopes, isInput) && !onlyRaises {
		request.Window, request.App = tools.Line(tools.Headline(mask(c.aim.Window.Title))), tools.Line(tools.Headline(c.aim.Window.App))
		request.Picture = pictureFor(c.step, c.aim.Window)
	}
	return request
}

func (a *Approver) awaitAnswer(ctx context.Context, request hitl.Request) error {
	release := a.options.HoldInput()
	defer release()
	question := a.consent.Ask(request)
	approval := store.Approval{ID: question.ID, Scope: string(question.Scope), Step: question.Step}
	for _, scope := range question.Also {
		approval.Also = append(approval.Also, string(scope))
	}
	a.options.Journal.NoteEvent(store.Event{Type: store.ApprovalRequested, Approval: &approval})
	decision, err := question.Await(ctx, a.options.Limit)
	// A request can also end unanswered while its run goes on, as at a message. Whoever shows it must hear of that.
	if decision != "" || a.options.Control.Context().Err() == nil && ctx.Err() != nil {
		approval.Decision = cmp.Or(string(decision), "withdrawn")
		a.options.Journal.NoteEvent(store.Event{Type: store.ApprovalAnswered, Approval: &approval})
	}
	if err == nil {
		a.options.Approved()
	}
	return err
}

// pictureFor points at the part of the step's screenshot that the action is aimed at.
func pictureFor(step store.Step, window desktop.Window) *hitl.Picture {
	shot := step.Screenshot
	if shot == nil {
		return nil
	}
	screen := image.Rect(0, 0, shot.Width, shot.Height)
	area := window.Bounds.Intersect(screen)
	picture := &hitl.Picture{Screenshot: shot.ID, ScreenWidth: shot.Width}
	if at := step.Target; at != nil {
		area = image.Rect(-200, -110, 200, 110).Add(image.Point(*at))
		picture.Target = &[2]int{at.X, at.Y}
	} else if area.Empty() {
		area = screen
	}
	picture.Area = [4]int{area.Min.X, area.Min.Y, area.Dx(), area.Dy()}
	return picture
}
