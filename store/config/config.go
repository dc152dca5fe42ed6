package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// MinRingDelay is the least time for which the ring shows before a press.
const MinRingDelay = 300 * time.Millisecond

// Config is config.yaml, with defaults for what it leaves out.
type Config struct {
	Model            string               `yaml:"model"`
	Models           map[string]Model     `yaml:"models"`
	OllamaURL        string               `yaml:"ollama_url"`
	MCPServers       map[string]MCPServer `yaml:"mcpServers"`
	Budgets          Budgets              `yaml:"budgets"`
	RingDelay        time.Duration        `yaml:"ring_delay"`
	Hotkeys          []string             `yaml:"hotkeys"`
	Clocks           Clocks               `yaml:"clocks"`
	Private          Private              `yaml:"private"`
	Fleet            Fleet                `yaml:"fleet"`
	ScreenshotsMaxMB int                  `yaml:"screenshots_max_mb"`
	ChangesMaxMB     int                  `yaml:"changes_max_mb"`
	UndoMaxMB        int                  `yaml:"undo_max_mb"`
}

// Clocks are the limits on a run's working time.
type Clocks struct {
	Setup    time.Duration `yaml:"setup"`
	Chunk    time.Duration `yaml:"chunk"`
	Tool     time.Duration `yaml:"tool"`
	Step     time.Duration `yaml:"step"`
	Approval time.Duration `yaml:"approval"`
	// Compaction is added to the step in which the history is summed up.
	Compaction time.Duration `yaml:"compaction"`
	// MCPIdle is how long an MCP session keeps the desktop after a call.
	MCPIdle time.Duration `yaml:"mcp_idle"`
	// MCPCall is how long an MCP client waits for a call before it is told that the call is still pending.
	MCPCall time.Duration `yaml:"mcp_call"`
	// LocalFactor multiplies Chunk, Step and Compaction for a local model.
	LocalFactor int `yaml:"local_factor"`
	// Tools replaces Tool for the tools that it names.
	Tools map[string]time.Duration `yaml:"tools"`
}

// ForLocalModel returns the clocks for a model that may be slow.
func (c Clocks) ForLocalModel() Clocks {
	for _, clock := range []*time.Duration{&c.Chunk, &c.Step, &c.Compaction} {
		*clock *= time.Duration(c.LocalFactor)
	}
	return c
}

// Budgets are what one run of a model may use before the person is asked.
type Budgets struct {
	Steps int           `yaml:"steps"`
	Time  time.Duration `yaml:"time"`
	// Tokens leaves out those that are read from a cache.
	Tokens int `yaml:"tokens"`
}

// Private shapes the desktops that runs get to themselves.
type Private struct {
	Width  int `yaml:"width"`
	Height int `yaml:"height"`
	Max    int `yaml:"max"`
}

// Default returns the settings of a home with no config.yaml.
func Default() Config {
	return Config{
		Budgets:   Budgets{Steps: 2000, Time: 4 * time.Hour, Tokens: 5_000_000},
		RingDelay: MinRingDelay,
		Hotkeys:   []string{"ctrl+alt+esc", "ctrl+alt+shift+backspace"},
		Clocks: Clocks{
			Setup: 30 * time.Second, Chunk: 2 * time.Minute, Tool: 2 * time.Minute, Step: 5 * time.Minute, Approval: 10 * time.Minute,
			Compaction: 3 * time.Minute, MCPIdle: 30 * time.Second, MCPCall: 45 * time.Second, LocalFactor: 5,
		},
		Private:          Private{Width: 1280, Height: 800, Max: 8},
		ScreenshotsMaxMB: 2048,
		ChangesMaxMB:     4096,
		UndoMaxMB:        2048,
	}
}

// slowTools have default clocks of their own.
var slowTools = map[string]time.Duration{"shell": 4 * time.Minute, "subtask": 30 * time.Minute}

// ForTool returns a tool's clock, and how much longer that makes its step's.
func (c Clocks) ForTool(name string) (limit, stepExtra time.Duration) {
	limit, own := c.Tools[name]
	if !own {
		limit = cmp.Or(slowTools[name], c.Tool)
	}
	return limit, max(0, limit-min(c.Tool, Default().Clocks.Tool))
}

// ConfigPath is the settings file.
func (h Home) ConfigPath() string { return h.Path("config.yaml") }

// Load reads the settings.
func (h Home) Load(hint Hint) (Config, error) {
	data, err := h.readConfig()
	if err != nil {
		return Default(), err
	}
	config, err := hint.parse(data)
	if err != nil {
		return config, fmt.Errorf("%s: %w", h.ConfigPath(), err)
	}
	return config, nil
}

// readConfig takes a missing file for an empty one.
func (h Home) readConfig() ([]byte, error) {
	data, err := os.ReadFile(h.ConfigPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (hint Hint) parse(data []byte) (Config, error) {
	config := Default()
	if err := hint.decode(data, &config); err != nil {
		return config, err
	}
	return config, config.check()
}

func (c Config) check() error {
	const smallest, largest = 320, 8192
	switch {
	case c.RingDelay < MinRingDelay:
		return fmt.Errorf("ring_delay is %s: it can be raised from %s, never lowered", c.RingDelay, MinRingDelay)
	case len(c.Hotkeys) == 0:
		return errors.New("hotkeys is empty: name at least one chord, or remove the setting")
	case min(c.Private.Width, c.Private.Height) < smallest || max(c.Private.Width, c.Private.Height) > largest:
		return fmt.Errorf("private.width and private.height must be from %d to %d", smallest, largest)
	}
	for name, server := range c.MCPServers {
		if err := server.check(); err != nil {
			return fmt.Errorf("mcpServers, %s: %w", name, err)
		}
	}
	for name, model := range c.Models {
		if err := model.check(); err != nil {
			return fmt.Errorf("models, %s: %w", name, err)
		}
	}
	return checkAddress("ollama_url", c.OllamaURL)
}
