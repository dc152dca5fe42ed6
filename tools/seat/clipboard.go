package seat

import (
	"context"

	"reins/control"
)

// Copy puts text on the clipboard. It passes the gate, so that it neither follows a stop nor comes between the person's copy and paste.
func (s *Session) Copy(ctx context.Context, text string) error {
	return s.perform(ctx, action{send: func(pass *control.Pass, _ *actionTarget) error {
		return pass.Send(func() error { return s.desk.WriteClipboard(text) })
	}})
}
