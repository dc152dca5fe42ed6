package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"reins/agent/planner/script"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
)

// confirm returns nil only once the run may make the call.
func (r *run) confirm(ctx context.Context, c *call) error {
	if c.safety != "" {
		if err := r.ask(ctx, c, hitl.Request{Scope: hitl.Safety, Reason: c.safety}); err != nil {
			return err
		}
	}
	if r.rehearses(c) {
		return r.ask(ctx, c, hitl.Request{Scope: hitl.Step, Also: r.lacking(c.scopes)})
	}
	if len(r.lacking(c.scopes)) > 0 && r.Rows != nil && r.scripted() && !r.askedForRows {
		r.askedForRows = true
		if err := r.askForRows(ctx, c); err != nil {
			return err
		}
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

// askForRows makes one request for all that the rest of a table will need.
func (r *run) askForRows(ctx context.Context, c *call) error {
	steps, env, offered := r.planner.(*script.Planner), r.env.Load(), r.tools
	left, scopes := steps.Left(), r.lacking(c.scopes)
	scopes, err := control.Abandonable(ctx, func() ([]hitl.Scope, error) {
		for _, coming := range left {
			tool, action, err := offered.Prepare(coming.Tool, coming.Args, env.View)
			if err != nil || ctx.Err() != nil {
				break // that step will say so
			}
			needed, _ := tool.ScopesOf(action, env) // likewise
			for _, scope := range r.lacking(needed) {
				if !slices.Contains(scopes, scope) && (scope != hitl.Input || !r.consent.Confined()) {
					scopes = append(scopes, scope)
				}
			}
		}
		return scopes, nil //nolint:nilerr // see above
	})
	if err != nil {
		return err
	}
	first, rows := left[0], len(r.Rows)
	action := fmt.Sprintf("Run the script for rows %d to %d. Row %[1]d is:\n%[3]s", first.Row, rows, steps.Describe(left[:len(r.Steps)-first.Position+1]))
	return r.ask(ctx, c, hitl.Request{Scope: scopes[0], Also: scopes[1:], Whole: true, Action: r.mask(action[:len(action)-1])})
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

func (r *run) fillIn(request hitl.Request, c *call) hitl.Request {
	request.Task, request.Desktop, request.Step, request.Tool, request.AfterStop = r.mask(r.title()), r.Desktop, c.step.N, c.tool.Name, r.caught
	if request.Action == "" {
		request.Action = c.words
	}
	if slices.ContainsFunc(c.scopes, isInput) && c.tool.Name != "focus" {
		request.Window, request.App = shorten(r.mask(c.aim.Window.Title)), shorten(c.aim.Window.App)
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
