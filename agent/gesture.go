package agent

import (
	"context"
	"errors"
	"fmt"
	"image"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/keys"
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
	// Modifiers are held during a move, down, up or scroll: shift, ctrl, alt or super.
	Modifiers []string `json:"modifiers,omitempty"`
	// Text is a chord for key, and what to type for text.
	Text string `json:"text,omitempty"`
}

func (g Gesture) send(ctx context.Context, hands seat.ManualInput, view tools.View) error {
	const maxNotches = 100
	at := image.Pt(g.X, g.Y)
	if err := view.Check(at); err != nil {
		return err
	}
	modifiers, err := g.modifierKeys()
	if err != nil {
		return err
	}
	switch g.Kind {
	case "move":
		return hands.Move(ctx, at, modifiers)
	case "down", "up":
		if g.Button < desktop.Left || g.Button > desktop.Right {
			return errors.New("button must be 1, 2 or 3")
		}
		return hands.Button(ctx, at, g.Button, g.Kind == "down", modifiers)
	case "scroll":
		if !image.Pt(g.DX, g.DY).In(image.Rect(-maxNotches, -maxNotches, maxNotches, maxNotches)) {
			return fmt.Errorf("dx and dy must be under %d notches", maxNotches)
		}
		return hands.Scroll(ctx, at, image.Pt(g.DX, g.DY), modifiers)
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

func (g Gesture) modifierKeys() (held []desktop.Key, err error) {
	for _, name := range g.Modifiers {
		chord, err := keys.Parse(name)
		if err != nil || len(chord) != 1 || chord[0].Modifier() == 0 {
			return nil, fmt.Errorf("a modifier is shift, ctrl, alt or super, not %q", name)
		}
		held = append(held, chord[0])
	}
	return held, nil
}
