package seat

import (
	"sync"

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
	pid     int
	app     intake.App // nil before the first press
	presses int
	// lineEnded says that the last press was Enter in a terminal, and may have started a command.
	lineEnded bool
}
