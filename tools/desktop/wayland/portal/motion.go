//go:build linux

package portal

import (
	"math"
	"sync"
	"time"
)

// MotionTracker tells the person's motions from reins's own, by where the pointer is seen.
type MotionTracker struct {
	mu     sync.Mutex
	moving bool
	last   Position
	lastAt time.Time
}

// MovedByPerson reports whether the person has moved the pointer since it was seen a moment ago.
func (t *MotionTracker) MovedByPerson(now Position) bool {
	const recently = 250 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	moved := !t.moving && time.Since(t.lastAt) < recently && math.Hypot(now.X-t.last.X, now.Y-t.last.Y) > 1
	t.last, t.lastAt = now, time.Now()
	return moved
}

func (t *MotionTracker) setMoving(is bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.moving = is
}
