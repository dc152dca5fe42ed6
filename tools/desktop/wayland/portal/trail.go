//go:build linux

package portal

import (
	"math"
	"sync"
	"time"
)

// Trail tells the person's motions from reins's own, by where the pointer is seen.
type Trail struct {
	mu     sync.Mutex
	moving bool
	last   Spot
	lastAt time.Time
}

// Strayed reports whether the person has moved the pointer since it was seen a moment ago.
func (t *Trail) Strayed(now Spot) bool {
	const recently = 250 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	strayed := !t.moving && time.Since(t.lastAt) < recently && math.Hypot(now.X-t.last.X, now.Y-t.last.Y) > 1
	t.last, t.lastAt = now, time.Now()
	return strayed
}

func (t *Trail) setMoving(is bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.moving = is
}
