package seat

import (
	"sync"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// inputQueue counts the presses that their window may not have handled yet. It outlives
// attempts and actions, as many short ones would pile presses up as well as one long one.
type inputQueue struct {
	// mu is needed as an action that a stop has abandoned may still be ending when the next begins.
	mu      sync.Mutex
	session *Session // the last to send
	window  desktop.WindowID
	// pid is the window's process, and inputMethod the desktop's.
	pid, inputMethod int
	app              intake.App // nil before the first press
	quirks           intake.Quirks
	presses          int
	// surveyed is when app last looked for its terminals, and hasTerminal what it found.
	surveyed    time.Time
	hasTerminal bool
	// lineEnded says that the last press was Enter in a terminal, and may have started a command.
	lineEnded bool
}

// batch is how many presses may be sent before the window must catch up.
func (q *inputQueue) batch(desk desktop.Desktop) int {
	if q.quirks.ReversesKeys {
		return 1
	}
	if _, buffers := desk.(desktop.Buffering); buffers {
		return maxQueued / 2 // the previous batch may have been read but not yet handled
	}
	return maxQueued
}

// survey reports whether the application has a terminal. It walks /proc only if the last answer is older than maxAge.
func (q *inputQueue) survey(maxAge time.Duration) bool {
	if time.Since(q.surveyed) >= maxAge {
		q.hasTerminal = q.app.Survey()
		q.surveyed = time.Now()
	}
	return q.hasTerminal
}
