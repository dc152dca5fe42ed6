package browser

import (
	"context"
	"errors"
	"time"

	"reins/control"
)

const (
	// eventPoll is for what the browser's events have told, pagePoll for a question to the page, and capturePoll for reading it whole.
	eventPoll   = 2 * time.Millisecond
	pagePoll    = 30 * time.Millisecond
	capturePoll = 100 * time.Millisecond
)

// notYet is a failure that time may mend.
type notYet struct{ error }

func (n notYet) Unwrap() error { return n.error }

// poll calls try until it returns anything but a notYet, or limit has passed: then it returns what that holds.
// While the run is paused, try is not called and no time passes.
func poll(ctx context.Context, limit, interval time.Duration, try func() error) error {
	deadline, cancel := control.WithTimeout(ctx, limit, nil)
	defer cancel()
	for {
		late := deadline.Err() != nil
		err := try()
		waiting, mayPass := errors.AsType[notYet](err)
		if !mayPass {
			return err
		}
		if late && ctx.Err() == nil {
			return waiting.error
		}
		if err := control.Wait(ctx, interval); err != nil {
			return err
		}
	}
}
