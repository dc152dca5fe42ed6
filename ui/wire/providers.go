package wire

import "reins/store/config"

// Provider is a source of models.
type Provider struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	NeedsKey bool   `json:"needs_key"`
	// Models are some to choose from; the first is the default.
	Models  []string         `json:"models"`
	Key     config.KeySource `json:"key,omitempty"`
	Problem string           `json:"problem,omitempty"`
}

// Providers is the choice of models for a new task.
type Providers struct {
	Default string `json:"default"`
	// Configured says that config.yaml names the default.
	Configured bool       `json:"configured,omitempty"`
	Providers  []Provider `json:"providers"`
}

// Key gives reins a provider's API key. No route gives one back.
type Key struct {
	Provider string `json:"provider"`
	Key      string `json:"key"`
}

// KeyKept says where the key went, and where the one in use comes from.
type KeyKept struct {
	Kept  config.KeySource `json:"kept"`
	InUse config.KeySource `json:"in_use"`
	// Unchecked says why its service could not be asked about the key. It is empty if that took it.
	Unchecked string `json:"unchecked,omitempty"`
}
