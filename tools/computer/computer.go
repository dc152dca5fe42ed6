// Package computer is the tools that work a desktop: its screen, mouse,
// keyboard and windows.
package computer

import (
	"fmt"
	"time"

	"reins/tools"
)

// Tools returns the family.
func Tools() tools.Registry {
	return tools.Registry{
		screenshotTool(), clickTool(), moveTool(), dragTool(), scrollTool(), mouseDownTool(), mouseUpTool(), cursorTool(),
		typeTool(), keyTool(), waitTool(), launchTool(), windowsTool(), focusTool(), elementsTool(), clipboardTool(),
	}
}

// longestMS, a day, bounds every duration that a call may name.
const longestMS = 24 * 60 * 60 * 1000

func millis(ms int) time.Duration { return time.Duration(ms) * time.Millisecond }

func within(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be from %d to %d, not %d", name, least, most, value)
	}
	return nil
}

// orOne is a count that may be left out.
func orOne(count *int) int {
	if count == nil {
		return 1
	}
	return *count
}
