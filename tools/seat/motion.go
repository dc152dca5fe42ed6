package seat

import (
	"image"
	"time"

	"reins/tools/desktop"
)

// animationGap is the longest pause between two changes of one animation. Busy cores stretch it well beyond a frame.
const animationGap = 300 * time.Millisecond

// motion follows the screen's pixels from one action to the next.
type motion struct {
	screen desktop.Screen
	mirror mirror
	// animated is the area of a video or a spinner that a wait has given up on. Changes in it hold up no later wait.
	animated   image.Rectangle
	animatedAt time.Time // when it last changed
	sampledAt  time.Time

	// The rest is about the last action.

	// unprompted is what changed by itself ahead of the action.
	unprompted image.Rectangle
	changed    bool
	// changedAt is when the screen was last seen to change, or the time of the action if it has not.
	changedAt time.Time
	// movingSince is when the present run of changes began, and moving is the area of those after its first moments.
	movingSince time.Time
	moving      image.Rectangle
}

// compare returns what has changed outside the animated area since the last frame.
func (m *motion) compare(frame desktop.Frame) image.Rectangle {
	changed, animated := m.mirror.update(frame, m.animated)
	m.sampledAt = time.Now()
	if !animated.Empty() {
		m.animatedAt = m.sampledAt
	} else if m.sampledAt.Sub(m.animatedAt) > animationGap {
		m.animated = image.Rectangle{}
	}
	return changed
}

// beforeAction takes the picture with which the action's effects will be compared.
// wasSettled says that no earlier action can have changed the screen since the last sample.
func (m *motion) beforeAction(wasSettled bool) error {
	isUnprompted := wasSettled && !m.sampledAt.IsZero()
	m.unprompted = image.Rectangle{}
	return m.screen.Capture(m.screen.Bounds(), func(frame desktop.Frame) {
		if changed := m.compare(frame); isUnprompted {
			m.unprompted = changed
		}
	})
}

// beforeEdit is beforeAction, but does with a frame that has just been taken, as a script's is for the log.
func (m *motion) beforeEdit(wasSettled bool) error {
	if !wasSettled && time.Since(m.sampledAt) < quietFor/2 {
		m.unprompted = image.Rectangle{}
		return nil
	}
	return m.beforeAction(wasSettled)
}

func (m *motion) restart(action time.Time) {
	m.changed, m.changedAt, m.movingSince, m.moving = false, action, time.Time{}, image.Rectangle{}
}

func (m *motion) sample() error { return m.screen.Capture(m.screen.Bounds(), m.see) }

// see looks for the last action's effects in a frame of the whole screen.
func (m *motion) see(frame desktop.Frame) {
	previous := m.sampledAt
	area := m.compare(frame)
	if area.Empty() {
		return
	}
	now := m.sampledAt
	if !m.changed && now.Sub(previous) > quietLimit && now.Sub(m.changedAt) > quietLimit {
		m.changed = true // it may be long over, so this one sample does not show movement
		return
	}
	if !m.isMoving(now) {
		m.movingSince, m.moving = now, image.Rectangle{}
	} else if now.Sub(m.movingSince) > quietLimit/2 {
		m.moving = m.moving.Union(area)
	}
	m.changed, m.changedAt = true, now
}

func (m *motion) isMoving(now time.Time) bool {
	return !m.movingSince.IsZero() && now.Sub(m.changedAt) <= animationGap
}

// movingFor is how long the screen has kept changing, counted from no earlier than since.
func (m *motion) movingFor(since time.Time) time.Duration {
	now := time.Now()
	if !m.isMoving(now) {
		return 0
	}
	return min(now.Sub(m.movingSince), now.Sub(since))
}

// movedBefore reports whether what moves now was already moving ahead of the action.
func (m *motion) movedBefore() bool { return m.moving.Overlaps(m.unprompted) }

// giveUp takes what is moving for an animation.
func (m *motion) giveUp() {
	const margin = 4 // a spinner's later frames can reach further than those seen
	if !m.moving.Empty() {
		m.animated, m.animatedAt = m.animated.Union(m.moving.Inset(-margin)), m.changedAt
	}
	m.movingSince, m.moving, m.changedAt = time.Time{}, image.Rectangle{}, time.Time{}
}

// isAnimated reports whether an animation that was given up on is still running.
func (m *motion) isAnimated() bool { return !m.animated.Empty() }
