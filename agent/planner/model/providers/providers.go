// Package providers knows the providers, and turns a name such as
// anthropic/claude-sonnet-5-5 into its planner.
package providers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"reins/agent/planner"
	"reins/agent/planner/model/anthropic"
	"reins/agent/planner/model/chat"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/gemini"
	"reins/agent/planner/model/ollama"
	"reins/agent/planner/model/openai"
	"reins/agent/planner/model/uitars"
	"reins/store/config"
	"reins/tools"
)

// listWait bounds the look for Ollama, which most machines do not have.
const listWait = time.Second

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

	urlVariable string
	dialect     func(conversation.Options) conversation.Dialect
}

func known() []Provider {
	return []Provider{
		{
			ID: "anthropic", Name: "Anthropic", NeedsKey: true, urlVariable: "ANTHROPIC_BASE_URL", dialect: anthropic.New,
			Models: []string{"claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5", "claude-fable-5-2"},
		},
		{ID: "openai", Name: "OpenAI", NeedsKey: true, urlVariable: "OPENAI_BASE_URL", dialect: openai.New, Models: []string{"gpt-5.5", "gpt-5.4", "gpt-5.4-mini"}},
		{ID: "gemini", Name: "Gemini", NeedsKey: true, urlVariable: "GOOGLE_GEMINI_BASE_URL", dialect: gemini.New, Models: []string{"gemini-3.8-flash", "gemini-3.6-flash", "gemini-3.5-flash"}},
		{ID: "ollama", Name: "Ollama", urlVariable: "OLLAMA_HOST", dialect: ollama.New, Models: []string{}},
		{ID: "chat", Name: "the chat server", urlVariable: "OPENAI_BASE_URL", dialect: chat.New, Models: []string{}},
	}
}

// Find returns the provider with that ID.
func Find(id string) (Provider, error) {
	var ids []string
	for _, p := range known() {
		ids = append(ids, p.ID)
		if strings.EqualFold(p.ID, id) {
			return p, nil
		}
	}
	return Provider{}, fmt.Errorf("unknown provider %q: use %s", id, strings.Join(ids, ", "))
}

// List returns the providers as they stand on this machine.
func List(ctx context.Context, settings config.Config, keys *config.Keys) []Provider {
	all := known()
	for i := range all {
		p := &all[i]
		p.Key = keys.Source(p.ID)
		switch p.ID {
		case "ollama":
			p.findInstalled(ctx, settings.OllamaURL)
		case "chat":
			for _, name := range slices.Sorted(maps.Keys(settings.Models)) {
				if name, ours := strings.CutPrefix(name, "chat/"); ours {
					p.Models = append(p.Models, name)
				}
			}
		}
	}
	return all
}

func (p *Provider) findInstalled(ctx context.Context, address string) {
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	switch installed, err := ollama.Installed(ctx, address); {
	case err != nil:
		p.Problem = "Ollama does not answer at " + ollama.Host(address).Redacted() + ". Start it to use a model on this computer."
	case len(installed) == 0:
		p.Problem = "Ollama has no model yet. Get one with `ollama pull qwen3-vl`."
	default:
		p.Models = installed
	}
}

// Default returns the model for a task that names none: that of the first provider with a key.
func Default(settings config.Config, keys *config.Keys) string {
	all := known()
	p := all[max(0, slices.IndexFunc(all, func(p Provider) bool { return p.NeedsKey && keys.Source(p.ID) != config.NoKey }))]
	return cmp.Or(settings.Model, p.ID+"/"+p.Models[0])
}

// Open starts a conversation with a model. It sends nothing yet.
func Open(model string, settings config.Config, keys *config.Keys, registry tools.Registry) (planner.Model, error) {
	id, name, _ := strings.Cut(model, "/")
	if name == "" {
		return nil, fmt.Errorf("the model %q must be written as PROVIDER/NAME, such as %s", model, Default(config.Config{}, keys))
	}
	p, err := Find(id)
	if err != nil {
		return nil, err
	}
	options := conversation.Options{Model: name, BaseURL: os.Getenv(p.urlVariable), Tools: registry, Settings: settings.ForModel(model)}
	options.Key, err = keys.Get(p.ID)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", planner.ErrNotSetUp, err)
	}
	switch {
	case options.Key == "" && p.NeedsKey:
		return nil, fmt.Errorf("%w: there is no API key for %s; run `reins login %s`, or set %s before the daemon starts (`reins quit` ends it); scripts and `reins demo` need none",
			planner.ErrNotSetUp, p.Name, p.ID, config.KeyVariable(p.ID))
	case p.ID == "ollama":
		options.Settings.URL = cmp.Or(options.Settings.URL, settings.OllamaURL)
	case p.ID != "chat":
	case options.Settings.URL != "":
		options.BaseURL = options.Settings.URL
	case options.BaseURL == "":
		return nil, fmt.Errorf("%w: give its server's address in config.yaml, as in models: {%s: {url: \"http://127.0.0.1:8080/v1\"}}. "+
			"OPENAI_BASE_URL counts only if it was set when the daemon started: `reins quit` ends that one", planner.ErrNotSetUp, model)
	default:
		// The two variables are a pair. OpenAI's key goes to no other address.
		options.Key = cmp.Or(options.Key, os.Getenv("OPENAI_API_KEY"))
	}
	dialect := p.dialect(options)
	if !p.NeedsKey && uitars.UsesTextActions(options) {
		dialect = uitars.Wrap(dialect)
	}
	return conversation.New(dialect, p.service(name)), nil
}

func (p Provider) service(model string) conversation.Service {
	s := conversation.Service{
		Name:        p.Name,
		BadKey:      fmt.Sprintf("give reins a valid API key with `reins login %s`, or in %s when the daemon starts", p.ID, config.KeyVariable(p.ID)),
		NoModel:     fmt.Sprintf("check the model's name, %q, and the server's address if you have set one", model),
		Unreachable: "check the network, and that the server runs at the address that is set",
	}
	if p.ID == "ollama" {
		s.NoModel, s.Unreachable = "get it with `ollama pull "+model+"`", "start it with `ollama serve`, or set OLLAMA_HOST"
	}
	return s
}

// Catalog is all providers, with the keys that reins has for them.
type Catalog struct{ Keys *config.Keys }

// Default is the function of that name.
func (c Catalog) Default(settings config.Config) string { return Default(settings, c.Keys) }

// Open is the function of that name.
func (c Catalog) Open(model string, settings config.Config, offered tools.Registry) (planner.Model, error) {
	return Open(model, settings, c.Keys, offered)
}
