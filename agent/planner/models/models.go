// Package models turns a name such as anthropic/claude-sonnet-5-5 into its planner.
package models

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"reins/agent/planner"
	"reins/agent/planner/anthropic"
	"reins/store/config"
	"reins/tools"
)

// ErrNoKey refuses a model for which reins has no key.
var ErrNoKey = errors.New("there is no API key")

// Open starts a conversation with a model. It sends nothing yet.
func Open(model string, keys *config.Keys, registry tools.Registry) (planner.Planner, error) {
	provider, name, _ := strings.Cut(model, "/")
	switch {
	case name == "":
		return nil, fmt.Errorf("the model %q must be written as PROVIDER/NAME, such as %s", model, config.Default().Model)
	case provider != config.Anthropic:
		return nil, fmt.Errorf("unknown provider %q: this version of reins has %s", provider, config.Anthropic)
	}
	key, err := keys.Get(provider)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoKey, err)
	}
	if key == "" {
		return nil, fmt.Errorf("%w for Anthropic: run `reins login`, or set ANTHROPIC_API_KEY before the daemon starts (`reins quit` ends it); scripts and `reins demo` need none", ErrNoKey)
	}
	return anthropic.New(anthropic.Options{Model: name, Key: key, BaseURL: os.Getenv("ANTHROPIC_BASE_URL")}, registry), nil
}
