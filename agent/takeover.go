package agent

import (
	"context"
	"sync"

	"reins/control"
	"reins/tools"
	"reins/tools/picture"
	"reins/tools/seat"
)

// takeover is the person's turn at a task's desktop. To the gate it is a
// run of its own, so that its end lets go of all that it held.
type takeover struct {
	sending sync.Mutex // one gesture at a time

	mu       sync.Mutex
	registry control.Registry
	run      *control.Run // nil until the first gesture of a turn
	// sent is nil unless gestures are on their way. It is closed when they have been sent.
	sent chan struct{}
	// postponed is a Resume that waits for those gestures, or nil.
	postponed func()
}

// privateDesk is a task's private desktop, as the person may watch it and take it over.
type privateDesk struct {
	session  *seat.Session
	takeover *takeover
	// isFree reports whether the task is leaving the desktop alone, and life ends when the task no longer can.
	isFree func() bool
	life   context.Context
	// scripted says that the task's next steps are written for whatever the person leaves.
	scripted bool
}

// privateDesk returns the desktop of a live run, or of a task that waits for an answer.
func (r *Runner) privateDesk(ctx context.Context, id string) (privateDesk, error) {
	if task := r.waiting.find(id); task != nil && task.session != nil && r.options.Desktops.IsKept(id) {
		return privateDesk{session: task.session, takeover: &task.takeover, isFree: func() bool { return task.asked.Err() == nil }, life: task.asked}, nil
	}
	live, err := r.mustBeLive(ctx, id)
	if err != nil {
		return privateDesk{}, err
	}
	session := live.workspace.Session()
	if live.plan.Desktop != PrivateDesktop || session == nil {
		return privateDesk{}, refuse(NotNow, "task %s has no private desktop at the moment", id)
	}
	waitsForPerson := func() bool { return live.control.State() == control.Paused || live.consent.Asking() }
	// An action that waits for approval has been aimed already, and must be checked against the screen that it was aimed at.
	scripted := live.plan.isScript() && !live.consent.Asking()
	return privateDesk{session: session, takeover: &live.takeover, isFree: waitsForPerson, life: live.control.Context(), scripted: scripted}, nil
}

// Watch returns a private desktop as it is now; for an unchanged one, the same pointer.
func (r *Runner) Watch(ctx context.Context, id string) (*picture.Picture, error) {
	desk, err := r.privateDesk(ctx, id)
	if err != nil {
		return nil, err
	}
	screen := desk.session.Desktop().Bounds()
	return control.Abandonable(ctx, func() (*picture.Picture, error) { return desk.session.Picture(ctx, screen, picture.Fit(screen.Size())) })
}

// TakeOver sends a person's gestures to the private desktop of a task that is paused, or waits for an approval or an answer.
func (r *Runner) TakeOver(ctx context.Context, id string, gestures []Gesture) error {
	desk, err := r.privateDesk(ctx, id)
	if err != nil {
		return err
	}
	desk.takeover.sending.Lock()
	defer desk.takeover.sending.Unlock()
	turn, err := desk.takeover.begin(desk)
	if err != nil {
		return err
	}
	defer desk.takeover.noteSent()
	if desk.scripted {
		desk.session.Looked()
	}
	view := tools.ViewOf(desk.session.Desktop(), tools.ScreenPixels)
	for _, gesture := range gestures {
		err := gesture.send(turn, desk.session.ManualInput(), view)
		if err != nil && turn.Err() != nil {
			return refuse(NotNow, "the task was stopped, or went on, before all of your input had been sent")
		}
		if err != nil {
			return &Refusal{Kind: Invalid, Err: err}
		}
	}
	return nil
}

// begin returns the context of the person's turn at a desktop. The caller must call noteSent.
func (t *takeover) begin(desk privateDesk) (context.Context, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !desk.isFree() {
		return nil, refuse(NotNow, "pause the task before you take over its desktop")
	}
	if t.run == nil {
		turn, err := t.registry.Register()
		if err != nil {
			return nil, err
		}
		turn.Attach(desk.session.Gate())
		context.AfterFunc(desk.life, func() { _ = t.registry.Finish(turn) })
		t.run = turn
	}
	t.sent = make(chan struct{})
	return t.run.Context(), nil
}

// noteSent lets go on whatever has waited for the gestures.
func (t *takeover) noteSent() {
	t.mu.Lock()
	close(t.sent)
	resume := t.postponed
	t.sent, t.postponed = nil, nil
	t.mu.Unlock()
	if resume != nil {
		resume()
	}
}

// awaitSent returns once no gesture is on its way, or ctx has ended.
func (t *takeover) awaitSent(ctx context.Context) {
	t.mu.Lock()
	sent := t.sent
	t.mu.Unlock()
	if sent != nil {
		select {
		case <-sent:
		case <-ctx.Done():
		}
	}
}

// postpone has resume called after the gestures that are on their way, and reports whether there are any.
// It does not wait, as a Resume may come from the goroutine that also hears the stop chord. nil takes a Resume back.
func (t *takeover) postpone(resume func()) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sent != nil {
		t.postponed = resume
	}
	return t.sent != nil
}

// end releases the person's input, and then calls resume under the lock, so that no gesture slips in between.
func (t *takeover) end(resume func() bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.run != nil {
		_ = t.registry.Finish(t.run) // nothing else stops it
		t.run = nil
	}
	return resume()
}

// awaitApproval begins a wait for approval, during which no run may send input to the person's desktop and the
// person may take over a private one. The function that it returns takes that desktop back, with nothing held.
func (r *run) awaitApproval() (answered func()) {
	release := r.runner.options.Desktops.HoldPersonsDesktop()
	return func() {
		release()
		r.takeover.awaitSent(r.control.Context())
		r.takeover.end(func() bool { return true })
	}
}
