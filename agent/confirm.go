package agent

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"

	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/desktop"
)

// confirm returns nil only once the run may make the call.
func (r *run) confirm(ctx context.Context, c *call) error {
	// Any call can reach the logins of the desktop's profile, if only by looking.
	if r.Profile != "" {
		if err := r.require(ctx, c, hitl.Profile.Narrowed(r.Profile)); err != nil {
			return err
		}
	}
	if c.safety != "" {
		if err := r.ask(ctx, c, hitl.Request{Scope: hitl.Safety, Reason: c.safety}); err != nil {
			return err
		}
	}
	if r.rehearses(c) {
		return r.ask(ctx, c, hitl.Request{Scope: hitl.Step, Also: r.lacking(c.scopes)})
	}
	if len(r.lacking(c.scopes)) > 0 && r.Rows != nil && r.scripted() {
		return r.askForRows(ctx, c)
	}
	for _, scope := range c.scopes {
		if err := r.require(ctx, c, scope); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// rehearses reports whether the call must be asked about only because it is an action.
func (r *run) rehearses(c *call) bool {
	return r.Rehearse && slices.ContainsFunc(c.scopes, func(scope hitl.Scope) bool { return scope != hitl.Screen }) && !r.consent.Has(hitl.Step)
}

func (r *run) lacking(scopes []hitl.Scope) []hitl.Scope {
	return slices.DeleteFunc(slices.Clone(scopes), r.consent.Has)
}

// require asks for a scope that the run does not hold.
func (r *run) require(ctx context.Context, c *call, scope hitl.Scope) error {
	if r.consent.Has(scope) {
		return context.Cause(ctx)
	}
	return r.ask(ctx, c, hitl.Request{Scope: scope})
}

// ask fills a request in, and puts it to the person. A refusal stops the run; over MCP it fails only that call.
func (r *run) ask(ctx context.Context, c *call, request hitl.Request) error {
	err := context.Cause(ctx)
	for _, scope := range append([]hitl.Scope{request.Scope}, request.Also...) {
		err = cmp.Or(err, r.guest.permits(scope))
	}
	if err == nil {
		session := r.env.Load().Seat
		_, err = control.Abandonable(ctx, func() (struct{}, error) { return struct{}{}, session.Asking(ctx) })
	}
	if err == nil {
		err = r.awaitAnswer(ctx, r.fillIn(request, c))
	}
	if refusal, refused := errors.AsType[*control.Cause](err); refused && refusal.IsStop() && r.remote == nil {
		r.control.Stop(refusal)
	}
	return err
}

// fillIn completes a request. Every way to answer shows these texts, so they are made readable here.
func (r *run) fillIn(request hitl.Request, c *call) hitl.Request {
	request.Task, request.Desktop, request.AfterStop = tools.Line(r.mask(r.title())), r.Desktop, r.caught
	request.Step, request.Tool = c.step.N, c.tool.Name
	request.Action = tools.Readable(cmp.Or(request.Action, c.words))
	request.Reason = tools.Readable(request.Reason)
	if slices.ContainsFunc(c.scopes, isInput) && c.tool.Name != "focus" {
		request.Window, request.App = tools.Line(shorten(r.mask(c.aim.Window.Title))), tools.Line(shorten(c.aim.Window.App))
		request.Picture = pictureFor(c.step, c.aim.Window)
	}
	return request
}

func (r *run) awaitAnswer(ctx context.Context, request hitl.Request) error {
	options := r.runner.options
	// No run may work the person's desktop while there is a prompt on it to click.
	if person := options.Desks.PersonSeat(); person != nil {
		defer person.Gate().Hold()()
	}
	question := r.consent.Ask(request)
	approval := store.Approval{ID: question.ID, Scope: string(question.Scope), Step: question.Step}
	for _, scope := range question.Also {
		approval.Also = append(approval.Also, string(scope))
	}
	r.noteEvent(store.ApprovalRequested, func(event *store.Event) { event.Approval = &approval })
	decision, err := question.Await(ctx, r.config.Clocks.Approval)
	// A request can also end unanswered while its run goes on, as at a message. Whoever shows it must hear of that.
	if decision != "" || r.control.Context().Err() == nil && ctx.Err() != nil {
		approval.Decision = cmp.Or(string(decision), "withdrawn")
		r.noteEvent(store.ApprovalAnswered, func(event *store.Event) { event.Approval = &approval })
	}
	if err == nil {
		options.Registry.Approved(r.control)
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
