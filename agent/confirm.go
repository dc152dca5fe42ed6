package agent

import (
	"context"

	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
)

// confirm returns nil only once the run may make the call.
func (r *run) confirm(ctx context.Context, c *call) error {
	if c.tool.Scope == "" || r.consent.Has(c.tool.Scope) {
		return context.Cause(ctx)
	}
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
		Scope: c.tool.Scope, Step: c.step.N, Tool: c.tool.Name, Action: options.Secrets.Mask(c.action.Describe()), AfterStop: r.caught,
	}
	if c.tool.Scope == hitl.Input && c.tool.Name != "focus" {
		request.Window = shorten(options.Secrets.Mask(window.Title))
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
	return context.Cause(ctx)
}
