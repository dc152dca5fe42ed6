package config

import (
	"errors"
	"slices"
	"strings"
)

// MCPServer is an entry of mcpServers, in the shape that other programs use.
type MCPServer struct {
	Command  string            `yaml:"command"`
	Args     []string          `yaml:"args"`
	Env      map[string]string `yaml:"env"`
	Cwd      string            `yaml:"cwd"`
	URL      string            `yaml:"url"`
	Headers  map[string]string `yaml:"headers"`
	Type     string            `yaml:"type"`
	Disabled *bool             `yaml:"disabled"`
}

// Off reports whether the server is to be left alone.
func (s MCPServer) Off() bool { return s.Disabled != nil && *s.Disabled }

func (s MCPServer) check() error {
	switch {
	case (s.Command == "") == (s.URL == ""):
		return errors.New("give either command or url")
	case !slices.Contains([]string{"", "stdio", "http", "streamable-http", "streamablehttp"}, strings.ToLower(s.Type)):
		return errors.New("type must be stdio or http")
	}
	return checkAddress("url", s.URL)
}
