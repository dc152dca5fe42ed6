package agent

// SandboxLayout is what a task's first run has decided about its sandbox.
type SandboxLayout struct {
	// Folders are the read: and files: scopes that the task was started with.
	Folders []string `json:"folders,omitempty"`
	// Links maps each path by which one of them was named to its real path, where the two differ.
	Links map[string]string `json:"links,omitempty"`
	// Desktop says that a private desktop was asked for by name, so that even a script of commands alone gets one.
	Desktop bool `json:"desktop,omitempty"`
}
