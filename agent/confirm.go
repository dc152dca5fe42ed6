package agent

import (
	"context"
	"errors"
	"image"
	"slices"

	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
)

// confirm returns nil only once the run may make the call.
func (r *run) confirm(ctx context.Context, c *call) error {
	scopes := c.scopes
	if c.safety != "" {
		scopes = append([]hitl.Scope{hitl.Safety}, scopes...)
	}
	for _, scope := range scopes {
		if err := r.require(ctx, c, scope); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// require asks for a scope that the run does not hold.
// A refusal stops the run; over MCP it fails only that call.
func (r *run) require(ctx context.Context, c *call, scope hitl.Scope) error {
	err := context.Cause(ctx)
	if err == nil && (scope == hitl.Safety || !r.consent.Has(scope)) {
		err = r.ask(ctx, c, scope)
	}
	if refusal, refused := errors.AsType[*control.Cause](err); refused && refusal.IsStop() && r.remote == nil {
		r.control.Stop(refusal)
	}
	return err
}

func (r *run) ask(ctx context.Context, c *call, scope hitl.Scope) error {
	session, options := r.env.Load().Seat, r.runner.options
	window, err := control.Abandonable(ctx, func() (desktop.Window, error) { return session.Asking(ctx, c.target) })
	if err != nil {
		return err
	}
	// No run may work the person's desktop while there is a prompt on it to click.
	if person := options.Desks.PersonSeat(); person != nil {
		defer person.Gate().Hold()()
	}
	request := hitl.Request{
		Scope: scope, Step: c.step.N, Tool: c.tool.Name, Action: options.Secrets.Mask(c.action.Describe()), AfterStop: r.caught,
	}
	if slices.Contains(c.scopes, hitl.Input) && c.tool.Name != "focus" {
		request.Window, request.App = shorten(options.Secrets.Mask(window.Title)), shorten(window.App)
		request.Picture = pictureFor(c, window)
	}
	request.Task, request.Desktop = r.title(), r.Desktop
	if scope == hitl.Safety {
		request.Reason = c.safety
	}
	question := r.consent.Ask(request)
	approval := store.Approval{ID: question.ID, Scope: string(question.Scope), Step: question.Step}
	r.noteEvent(store.ApprovalRequested, func(event *store.Event) { event.Approval = &approval })
	decision, err := question.Await(ctx, r.config.Clocks.Approval)
	if decision != "" {
		approval.Decision = string(decision)
		r.noteEvent(store.ApprovalAnswered, func(event *store.Event) { event.Approval = &approval })
	}
	if err == nil {
		options.Registry.Approved(r.control)
	}
	return err
}

// pictureFor points at the part of the step's screenshot that the action is aimed at.
func pictureFor(c *call, window desktop.Window) *hitl.Picture {
	shot := c.step.Screenshot
	if shot == nil {
		return nil
	}
	screen := image.Rect(0, 0, shot.Width, shot.Height)
	area := window.Bounds.Intersect(screen)
	picture := &hitl.Picture{Screenshot: shot.ID, ScreenWidth: shot.Width}
	if c.target != nil {
		area = image.Rect(-200, -110, 200, 110).Add(*c.target)
		picture.Target = &[2]int{c.target.X, c.target.Y}
	} else if area.Empty() {
		area = screen
	}
	picture.Area = [4]int{area.Min.X, area.Min.Y, area.Dx(), area.Dy()}
	return picture
}
