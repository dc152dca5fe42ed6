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
	likeClick := func(tool tools.Tool) tools.Tool {
		return tool.SharingArguments(clickTool(), "Places are as for click.")
	}
	return tools.Registry{
		screenshotTool(), clickTool(), likeClick(moveTool()), likeClick(dragTool()), likeClick(scrollTool()), likeClick(mouseDownTool()), mouseUpTool(), cursorTool(),
		typeTool(), fillTool(), keyTool(), likeClick(waitTool()), launchTool(), windowsTool(), focusTool(), elementsTool(), readTool(), clipboardTool(),
	}
}

// maxMS, a day, bounds every duration that a call may name.
const maxMS = 24 * 60 * 60 * 1000

func millis(ms int) time.Duration { return time.Duration(ms) * time.Millisecond }

func checkRange(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be from %d to %d, not %d", name, least, most, value)
	}
	return nil
}

// orOne returns a count, or 1 if it was left out.
func orOne(count *int) int {
	if count == nil {
		return 1
	}
	return *count
}
