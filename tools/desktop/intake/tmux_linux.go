package intake

import (
	"os"
	"slices"
)

// tmuxServer returns the server of a tmux client, or nothing for any other process.
// The server takes every key from the terminal at once, and its panes are not the terminal's descendants.
func tmuxServer(client process) (server process, found bool) {
	if client.name != "tmux: client" {
		return process{}, false
	}
	var farEnds Sockets
	for _, socket := range socketsOf(client.pid) {
		farEnds = append(farEnds, diagnose(socket).peer)
	}
	entries, _ := os.ReadDir("/proc") // with none, no server is found
	for _, entry := range entries {
		p := readProcess(number(entry.Name()))
		if p.name == "tmux: server" && slices.ContainsFunc(socketsOf(p.pid), func(socket uint32) bool { return slices.Contains(farEnds, socket) }) {
			return p, true
		}
	}
	return process{}, false
}
