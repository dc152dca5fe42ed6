package seat

import "time"

// progress is how far an application has got with an action.
type progress struct {
	// began is when the wait began. advancedAt, from which the limits count, is when the application last got a stage further.
	began, advancedAt time.Time
	// busyAt is when it was last found busy twice in a row. An idle one also wakes for a moment now and then.
	busyAt  time.Time
	wasBusy bool
	// gaveUp says that a limit has run out on it.
	gaveUp bool
}

// advance notes a new stage, such as another window or a server's answer, which the application has yet to draw.
func (p *progress) advance() { p.advancedAt, p.busyAt = time.Now(), time.Now() }

func (p *progress) noteBusy(busy bool) {
	if busy && p.wasBusy {
		p.busyAt = time.Now()
	}
	p.wasBusy = busy
}

// stageAge is how long the present stage has lasted.
func (p *progress) stageAge() time.Duration { return time.Since(p.advancedAt) }
