// Package wire has the bodies and headers that the daemon's API and its clients exchange.
// It links no vendor's SDK, so a client can import it cheaply.
package wire

import (
	"reins/tools/desktops/login"
	"reins/ui/hotkey"
)

// OriginHeader carries an agent.Origin as JSON. reins's own commands send it.
const OriginHeader = "Reins-Origin"

// CommandLineAgent is the User-Agent of reins's own commands.
const CommandLineAgent = "reins-cli"

// Done is the body of a success that has nothing to tell.
type Done struct {
	OK bool `json:"ok"`
}

// Failure is the body of every answer that is not a success.
type Failure struct {
	Error string `json:"error"`
}

// Stopped is the Failure for a request that was stopped before its task was created.
type Stopped struct {
	Failure
	Stopped bool `json:"stopped"`
}

// Status is the state of the daemon. An empty problem means that the thing works.
type Status struct {
	Version  string `json:"version"`
	Platform string `json:"platform,omitempty"`
	// Hotkey is the chord to show the person; empty if none is armed.
	Hotkey         string         `json:"hotkey"`
	Chords         []hotkey.Chord `json:"chords"`
	DesktopProblem string         `json:"desktop_problem,omitempty"`
	PrivateProblem string         `json:"private_problem,omitempty"`
	// MCPStopped says that MCP waits for the person to let it go on.
	MCPStopped  bool   `json:"mcp_stopped,omitempty"`
	TrayProblem string `json:"tray_problem,omitempty"`
	// Fleet is the daemon's name in its fleet, if it has joined one.
	Fleet        string `json:"fleet,omitempty"`
	FleetProblem string `json:"fleet_problem,omitempty"`
}

// Offer tells the daemon of the login session that a command runs in.
type Offer struct {
	// User is the command's user ID. Under sudo, it is not the daemon's.
	User    int           `json:"user"`
	Session login.Session `json:"session"`
}

// Link is a way into the dashboard for one browser.
type Link struct {
	URL string `json:"url"`
}
