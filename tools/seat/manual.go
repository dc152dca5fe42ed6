package seat

import (
	"context"
	"image"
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

// Move puts the pointer at a point.
func (m ManualInput) Move(ctx context.Context, to image.Point) error {
	return m.session.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error { return m.session.move(pass, to) }})
}

// Button presses or releases a button at a point.
func (m ManualInput) Button(ctx context.Context, at image.Point, button desktop.Button, down bool) error {
	s := m.session
	return s.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error {
		held, err := isButtonDown(pass, button)
		switch {
		case err != nil || held == down:
			return err
		case down:
			return s.buttonDown(pass, at, button, new(atomic.Int64))
		}
		return inOrder(func() error { return s.move(pass, at) }, func() error { return s.buttonUp(pass, button) })
	}})
}

// Scroll turns the wheel at a point.
func (m ManualInput) Scroll(ctx context.Context, at, notches image.Point) error {
	return m.session.Scroll(ctx, at, notches, nil)
}

// Key presses a chord once.
func (m ManualInput) Key(ctx context.Context, chord []desktop.Key) error {
	return m.session.pressChord(ctx, chord, 0, 1, intake.Unread)
}

// Type types text.
func (m ManualInput) Type(ctx context.Context, text string) error {
	return (&typist{session: m.session, text: []rune(text), maxBacklog: intake.Unread}).run(ctx)
}
