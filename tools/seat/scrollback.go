package seat

import (
	"context"

	"reins/control"
)

// ScrollToRead runs move, which moves a scroll bar through accessibility so that more text can be read.
// It passes the gate, so that nothing moves after a stop, or under the person's hand.
func (s *Session) ScrollToRead(ctx context.Context, move func() error) error {
	return s.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error { return pass.Send(move) }})
}
