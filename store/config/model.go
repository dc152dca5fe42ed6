package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// The values of Model.Coordinates and Model.Actions.
const (
	Pixels      = "pixels"
	PixelsBy28  = "pixels28"
	Thousandths = "thousandths"

	ToolActions = "tools"
	TextActions = "ui-tars"
)

// Model is what the person says of a chat or ollama model. What they leave out is worked out.
type Model struct {
	// URL is the model's server.
	URL         string `yaml:"url"`
	Vision      *bool  `yaml:"vision"`
	Coordinates string `yaml:"coordinates"`
	Actions     string `yaml:"actions"`
	Context     int    `yaml:"context"`
}

// ForModel returns the settings under PROVIDER/NAME, in any letter case.
func (c Config) ForModel(name string) Model {
	for written, model := range c.Models {
		if strings.EqualFold(written, name) {
			return model
		}
	}
	return Model{}
}

func (m Model) check() error {
	switch {
	case !slices.Contains([]string{"", Pixels, PixelsBy28, Thousandths}, m.Coordinates):
		return fmt.Errorf("coordinates must be %s, %s or %s, not %q", Pixels, PixelsBy28, Thousandths, m.Coordinates)
	case !slices.Contains([]string{"", ToolActions, TextActions}, m.Actions):
		return fmt.Errorf("actions must be %s or %s, not %q", ToolActions, TextActions, m.Actions)
	}
	return checkAddress("url", m.URL)
}

// checkAddress passes one that is not given. Its message does not quote the address, which may hold a password.
func checkAddress(name, text string) error {
	address, err := url.Parse(text)
	if text != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return fmt.Errorf("%s must begin with http:// or https:// and name a server, as in http://127.0.0.1:8080", name)
	}
	return nil
}
