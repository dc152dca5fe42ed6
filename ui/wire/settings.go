package wire

import "reins/store/config"

// Settings is what the settings page shows. It holds no secret.
type Settings struct {
	Path string `json:"path"`
	// Problem says why config.yaml cannot be read. What comes from it is then empty.
	Problem string `json:"problem,omitempty"`
	// Values are the single settings, by names such as budgets.steps. A list has a line for each item.
	Values map[string]string `json:"values"`
	// Chords names each of the hotkeys in Values as Status.Chords does.
	Chords       []string   `json:"chords"`
	Keys         []KeyState `json:"keys"`
	Models       []Server   `json:"models"`
	MCPServers   []Server   `json:"mcp_servers"`
	Profiles     []string   `json:"profiles"`
	StartAtLogin bool       `json:"start_at_login"`
}

// KeyState says where a service's key comes from.
type KeyState struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Source is that of the key in use. Kept says that reins keeps one, even if the environment's goes before it.
	Source   config.KeySource `json:"source"`
	Kept     bool             `json:"kept"`
	Variable string           `json:"variable"`
}

// Server is an entry of models or of mcpServers.
type Server struct {
	Name string `json:"name"`
	// Version changes whenever the entry does.
	Version string `json:"version"`
	// Summary is its address or command line, with … for all that could be a secret.
	Summary string `json:"summary"`
	// Variables are the names of its environment variables or headers.
	Variables []string `json:"variables,omitempty"`
	Disabled  bool     `json:"disabled,omitempty"`
}

// ValueChange changes one of Settings.Values, unless it is no longer what Was says. An empty value restores the default.
type ValueChange struct {
	Name  string `json:"name"`
	Was   string `json:"was"`
	Value string `json:"value"`
}

// ServerChange adds, changes or removes a Server. What it leaves empty stays as it is.
type ServerChange struct {
	Name string `json:"name"`
	// Version is the one that was seen, and empty for a new entry.
	Version string `json:"version,omitempty"`
	Remove  bool   `json:"remove,omitempty"`
	URL     string `json:"url,omitempty"`
	// The rest is for an MCP server.
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	Cwd     string   `json:"cwd,omitempty"`
	// Variables are a command's environment, or an address's headers. One with no value is removed.
	Variables map[string]string `json:"variables,omitempty"`
	Disabled  *bool             `json:"disabled,omitempty"`
}

// SettingsChange is saved to config.yaml whole or not at all.
type SettingsChange struct {
	Values     []ValueChange  `json:"values,omitempty"`
	Models     []ServerChange `json:"models,omitempty"`
	MCPServers []ServerChange `json:"mcp_servers,omitempty"`
}

// Switch turns something on or off.
type Switch struct {
	On bool `json:"on"`
}

// Check is what a service has just said. It works if there is no problem.
type Check struct {
	Problem string `json:"problem,omitempty"`
	// Refused says that the problem is the key, and not that the service gave no verdict.
	Refused bool `json:"refused,omitempty"`
}

// Checks are those of keys, by their service's ID, and of chat servers, by their model's name.
type Checks struct {
	// Chords names each of the hotkeys in Values as Status.Chords does.
	Chords []string         `json:"chords"`
	Keys   map[string]Check `json:"keys"`
	Models map[string]Check `json:"models"`
}

// Finding is a line of the doctor's report.
type Finding struct {
	Subject string `json:"subject"`
	// Level is ok, warn or fail.
	Level string `json:"level"`
	Text  string `json:"text"`
}
