// Package models knows the providers, and turns a name such as
// anthropic/claude-sonnet-5-5 into its planner.
package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/agent/planner/anthropic"
	"reins/store/config"
	"reins/tools"
)

// ErrNoKey refuses a model for which reins has no key.
var ErrNoKey = errors.New("there is no API key")

// Provider is a source of models.
type Provider struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	NeedsKey bool   `json:"needs_key"`
	// Models are some to choose from; the first is the default.
	Models []string `json:"models"`

	// The rest is filled in by List.
	Key     config.KeySource `json:"key,omitempty"`
	Problem string           `json:"problem,omitempty"`

	open func(model, key string, registry tools.Registry) planner.Planner
}

func providers() []Provider {
	return []Provider{{
		ID: "anthropic", Name: "Anthropic", NeedsKey: true, Models: []string{"claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5", "claude-fable-5-2"},
		open: func(model, key string, registry tools.Registry) planner.Planner {
			return anthropic.New(anthropic.Options{Model: model, Key: key, BaseURL: os.Getenv("ANTHROPIC_BASE_URL")}, registry)
		},
	}}
}

// Find returns the provider with that ID.
func Find(id string) (Provider, error) {
	all := providers()
	if at := slices.IndexFunc(all, func(p Provider) bool { return p.ID == strings.ToLower(id) }); at >= 0 {
		return all[at], nil
	}
	var ids []string
	for _, p := range all {
		ids = append(ids, p.ID)
	}
	return Provider{}, fmt.Errorf("unknown provider %q: use %s", id, strings.Join(ids, ", "))
}

// List returns the providers as they stand on this machine.
func List(_ context.Context, keys *config.Keys) []Provider {
	all := providers()
	for i := range all {
		all[i].Key = keys.Source(all[i].ID)
	}
	return all
}

// Default returns the model for a task that names none: that of the first provider with a key.
func Default(keys *config.Keys) string {
	all := providers()
	p := all[max(0, slices.IndexFunc(all, func(p Provider) bool { return p.NeedsKey && keys.Source(p.ID) != config.NoKey }))]
	return p.ID + "/" + p.Models[0]
}

// Open starts a conversation with a model. It sends nothing yet.
func Open(model string, keys *config.Keys, registry tools.Registry) (planner.Planner, error) {
	id, name, _ := strings.Cut(model, "/")
	if name == "" {
		return nil, fmt.Errorf("the model %q must be written as PROVIDER/NAME, such as %s", model, Default(keys))
	}
	provider, err := Find(id)
	if err != nil {
		return nil, err
	}
	key, err := keys.Get(provider.ID)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoKey, err)
	}
	if key == "" && provider.NeedsKey {
		return nil, fmt.Errorf("%w for %s: run `reins login %s`, or set %s before the daemon starts (`reins quit` ends it); scripts and `reins demo` need none",
			ErrNoKey, provider.Name, provider.ID, config.KeyVariable(provider.ID))
	}
	return provider.open(name, key, registry), nil
}
