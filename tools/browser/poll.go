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

// poll is control.Poll for a try that fails with notYet until it is done. At the limit it returns what that holds.
func poll(ctx context.Context, limit, longestInterval time.Duration, try func() error) error {
	var waiting notYet
	done, err := control.Poll(ctx, limit, longestInterval, func() (bool, error) {
		err := try()
		if errors.As(err, &waiting) {
			return false, nil
		}
		return true, err
	})
	if !done && err == nil {
		return waiting.error
	}
	return err
}
