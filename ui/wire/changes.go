package wire

// Keep names the waiting changes to apply.
type Keep struct {
	// Paths are full, or begin with ~. A folder stands for all below it, and none for every change.
	Paths []string `json:"paths,omitzero"`
}
