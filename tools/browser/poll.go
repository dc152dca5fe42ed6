package browser

import (
	"context"
	"time"

	"reins/control"
)

const pagePoll = 20 * time.Millisecond

// poll calls done until it reports true. Its argument says whether limit has
// passed. While the run is paused, done is not called and no time passes.
func poll(tab context.Context, limit time.Duration, done func(late bool) bool) error {
	deadline, cancel := control.WithTimeout(tab, limit, nil)
	defer cancel()
	for !done(deadline.Err() != nil) {
		if err := control.Wait(tab, pagePoll); err != nil {
			return err
		}
	}
	return nil
}
