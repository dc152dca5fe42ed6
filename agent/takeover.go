package agent

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"

	"reins/control"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/keys"
	"reins/tools/picture"
	"reins/tools/seat"
)

// Gesture is one thing that a person does on a private desktop that they have
// taken over. None of it is logged: it may well be a password.
type Gesture struct {
	// Kind is move, down, up, scroll, key or text.
	Kind string `json:"kind"`
	X    int    `json:"x,omitempty"`
	Y    int    `json:"y,omitempty"`
	// Button is 1, 2 or 3 for the left, middle or right one.
	Button desktop.Button `json:"button,omitempty"`
	DX     int            `json:"dx,omitempty"`
	DY     int            `json:"dy,omitempty"`
	// Text is a chord for key, and what to type for text.
	Text string `json:"text,omitempty"`
}

// takeover is the person's turn at a task's desktop. To the gate it is a
// run of its own, so that its end lets go of all that it held.
type takeover struct {
	sending sync.Mutex // one gesture at a time

	mu       sync.Mutex
	registry control.Registry
	run      *control.Run // nil until the first gesture of a pause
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
	isPaused := func() bool { return live.control.State() == control.Paused }
	return privateDesk{session: session, takeover: &live.takeover, isFree: isPaused, life: live.control.Context(), scripted: live.plan.isScript()}, nil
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

// TakeOver sends a person's gestures to the private desktop of a task that is paused, or waits for an answer.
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
	if desk.scripted {
		desk.session.Looked()
	}
	view := tools.ViewOf(desk.session.Desktop(), tools.ScreenPixels)
	for _, gesture := range gestures {
		if err := gesture.send(turn, desk.session.ManualInput(), view); err != nil {
			return &Refusal{Kind: Invalid, Err: err}
		}
	}
	return nil
}

// begin returns the context of the person's turn at a desktop.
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
	return t.run.Context(), nil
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

func (g Gesture) send(ctx context.Context, hands seat.ManualInput, view tools.View) error {
	const maxNotches = 100
	at := image.Pt(g.X, g.Y)
	if err := view.Check(at); err != nil {
		return err
	}
	switch g.Kind {
	case "move":
		return hands.Move(ctx, at)
	case "down", "up":
		if g.Button < desktop.Left || g.Button > desktop.Right {
			return errors.New("button must be 1, 2 or 3")
		}
		return hands.Button(ctx, at, g.Button, g.Kind == "down")
	case "scroll":
		if !image.Pt(g.DX, g.DY).In(image.Rect(-maxNotches, -maxNotches, maxNotches, maxNotches)) {
			return fmt.Errorf("dx and dy must be under %d notches", maxNotches)
		}
		return hands.Scroll(ctx, at, image.Pt(g.DX, g.DY))
	case "key":
		chord, err := keys.Parse(g.Text)
		if err != nil {
			return err
		}
		return hands.Key(ctx, chord)
	case "text":
		return hands.Type(ctx, g.Text)
	}
	return fmt.Errorf("a gesture is move, down, up, scroll, key or text, not %q", g.Kind)
}
