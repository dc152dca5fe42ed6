package control

import (
	"context"
	"time"
)

// Poll calls done until it reports true or limit has passed, and returns its last answer. The pause
// between two calls grows to longestInterval. Time for which the run is paused does not count.
func Poll(ctx context.Context, limit, longestInterval time.Duration, done func() (bool, error)) (bool, error) {
	patience, cancel := WithTimeout(ctx, limit, nil)
	defer cancel()
	for interval := longestInterval / 16; ; interval = min(2*interval, longestInterval) {
		late := patience.Err() != nil && ctx.Err() == nil
		if ok, err := done(); ok || err != nil || late {
			return ok, err
		}
		if err := Wait(ctx, interval); err != nil {
			return false, err
		}
	}
}
