package seat

import (
	"context"
	"image"
	"slices"
	"sync/atomic"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// ManualInput sends the input of a person who has taken over a desktop from the dashboard.
// Their clicks need no ring, but pass the gate, so that nothing stays held after them.
// They may type ahead in a terminal, as at a real keyboard.
type ManualInput struct{ session *Session }

// ManualInput returns a sender for the session's seat. Its calls need the context of a run of their own.
func (s *Session) ManualInput() ManualInput { return ManualInput{newSession(s.seat, Options{})} }

// Move puts the pointer at a point. The modifiers count only during a drag.
func (m ManualInput) Move(ctx context.Context, to image.Point, modifiers []desktop.Key) error {
	return m.point(ctx, modifiers, func(pass *control.Pass) error { return m.session.move(pass, to) })
}

// Button presses or releases a button at a point, with modifiers held.
func (m ManualInput) Button(ctx context.Context, at image.Point, button desktop.Button, down bool, modifiers []desktop.Key) error {
	s := m.session
	return m.point(ctx, modifiers, func(pass *control.Pass) error {
		held, err := isButtonDown(pass, button)
		switch {
		case err != nil || held == down:
			return err
		case down:
			return s.buttonDown(pass, at, button, new(atomic.Int64))
		}
		return inOrder(func() error { return s.move(pass, at) }, func() error { return s.buttonUp(pass, button) })
	})
}

// point sends pointer input with exactly these modifiers held. They stay down for as long as
// a button does, as a drag copies or moves by what is held during it.
func (m ManualInput) point(ctx context.Context, modifiers []desktop.Key, send func(*control.Pass) error) error {
	return m.session.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error {
		keys := m.session.keyboard(pass, desktop.NoWindow)
		if err := inOrder(func() error { return keys.holdOnly(modifiers) }, func() error { return send(pass) }); err != nil {
			return err
		}
		dragging := false
		err := pass.Read(func(l *control.Ledger) { dragging = len(l.Buttons) > 0 })
		if err != nil || dragging {
			return err
		}
		return keys.release()
	}})
}

// holdOnly takes over the keys that earlier actions have left down, and changes them to the given modifiers.
func (k *keyboard) holdOnly(modifiers []desktop.Key) error {
	var held, kept []uint32
	var wanted []desktop.Stroke
	if err := k.pass.Read(func(l *control.Ledger) { held = slices.Clone(l.Keys) }); err != nil {
		return err
	}
	for _, modifier := range modifiers {
		if err := k.borrow(true); err != nil {
			return err
		}
		stroke, err := k.stroke(modifier, nil)
		if err != nil {
			return err
		}
		wanted = append(wanted, stroke)
	}
	for _, code := range held {
		if slices.ContainsFunc(wanted, func(stroke desktop.Stroke) bool { return stroke.Code == code }) {
			kept = append(kept, code)
		} else {
			k.held = append(k.held, code)
		}
	}
	if err := k.release(); err != nil {
		return err
	}
	k.held = kept
	for _, stroke := range wanted {
		if err := k.down(stroke, nil); err != nil {
			return err
		}
	}
	return nil
}

// Scroll turns the wheel at a point, with modifiers held.
func (m ManualInput) Scroll(ctx context.Context, at, notches image.Point, modifiers []desktop.Key) error {
	return m.session.Scroll(ctx, at, notches, modifiers)
}

// Key presses a chord once.
func (m ManualInput) Key(ctx context.Context, chord []desktop.Key) error {
	return m.session.pressChord(ctx, chord, 0, 1, intake.Unread)
}

// Type types text.
func (m ManualInput) Type(ctx context.Context, text string) error {
	return (&typist{session: m.session, text: []rune(text), maxBacklog: intake.Unread}).run(ctx)
}
