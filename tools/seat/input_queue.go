package seat

import (
	"sync"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// inputQueue is what the last window to get presses may not have handled yet. It outlives
// attempts and actions, as many short ones would pile presses up as well as one long one.
type inputQueue struct {
	// mu is for an action that a stop has left behind, which may be ending as the next begins.
	mu      sync.Mutex
	session *Session // the last to send
	window  desktop.WindowID
	pid     int
	app     intake.App // nil before the first press
	presses int
	// lineEnded says that the last press was Enter in a terminal, and may have started a command.
	lineEnded bool
}
