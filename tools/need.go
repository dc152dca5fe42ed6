package tools

import (
	"encoding/json"

	"reins/hitl"
)

// DesktopNeed says when a tool needs the run to have its desktop.
type DesktopNeed int

// The needs.
const (
	NoDesktop DesktopNeed = iota
	AnyDesktop
	// PrivateDesktop is for a tool that starts programs. Only a private desktop of their own keeps their windows from the person's.
	PrivateDesktop
)

func needOf(scope hitl.Scope) DesktopNeed {
	if scope == hitl.Screen || scope == hitl.Input || scope == hitl.Launch || scope == hitl.Clipboard {
		return AnyDesktop
	}
	return NoDesktop
}

// Watching is an action that needs a desktop for some arguments only.
type Watching interface{ WatchesScreen() bool }

// NeedsDesktop reports whether a call needs the run's desktop. private says that it is a private one.
func (r Registry) NeedsDesktop(name string, args json.RawMessage, private bool) bool {
	tool, _ := r.Find(name) // an unknown tool needs no desktop
	if tool.Waits {
		action, _ := tool.parse(args) // an invalid call needs none either
		watching, ok := action.(Watching)
		return ok && watching.WatchesScreen()
	}
	return tool.Desktop == AnyDesktop || tool.Desktop == PrivateDesktop && private
}
