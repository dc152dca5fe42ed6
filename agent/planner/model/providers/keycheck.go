package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/gemini"
	"reins/store/config"
)

// CheckKey asks the provider's service whether it takes a key, in a way that spends no tokens.
// The error is config.ErrKeyRefused if it does not; any other says why that could not be learned.
func (p Provider) CheckKey(ctx context.Context, settings config.Config, key string) error {
	address := func(usual, path string) string {
		return strings.TrimRight(cmp.Or(os.Getenv(p.urlVariable), usual), "/") + path
	}
	switch p.ID {
	case "anthropic":
		header := bearer(key)
		header.Set("Anthropic-Version", "2023-06-01")
		return conversation.TryKey(ctx, http.MethodGet, address("https://api.anthropic.com", "/v1/models"), header)
	case "openai":
		return conversation.TryKey(ctx, http.MethodGet, address("https://api.openai.com/v1", "/models"), bearer(key))
	case "gemini":
		return conversation.TryKey(ctx, http.MethodGet, address("https://generativelanguage.googleapis.com", "/"+gemini.APIVersion+"/models"), http.Header{"X-Goog-Api-Key": {key}})
	case "chat":
		return checkChatKey(ctx, chatServers(settings, os.Getenv(p.urlVariable)), key)
	}
	return fmt.Errorf("%s takes no key", p.Name)
}

func bearer(key string) http.Header { return http.Header{"Authorization": {"Bearer " + key}} }

// chatServers lists the addresses that the chat provider's key goes to. usual is that of a model with none of its own.
func chatServers(settings config.Config, usual string) (servers []string) {
	for _, name := range slices.Sorted(maps.Keys(settings.Models)) {
		if strings.HasPrefix(strings.ToLower(name), "chat/") {
			servers = append(servers, strings.TrimRight(settings.Models[name].URL, "/"))
		}
	}
	servers = slices.DeleteFunc(append(servers, strings.TrimRight(usual, "/")), func(server string) bool { return server == "" })
	return slices.Compact(slices.Sorted(slices.Values(servers)))
}

// checkChatKey refuses a key only if every server does, as it may be meant for any one of them.
func checkChatKey(ctx context.Context, servers []string, key string) error {
	var refusal, doubt error
	for _, server := range servers {
		switch err := checkChatServer(ctx, server, key); {
		case err == nil:
			return nil
		case errors.Is(err, config.ErrKeyRefused):
			refusal = err
		default:
			doubt = err
		}
	}
	return cmp.Or(doubt, refusal, errors.New("no chat server is set up yet"))
}

func checkChatServer(ctx context.Context, server, key string) error {
	err := conversation.TryKey(ctx, http.MethodGet, server+"/models", bearer(key))
	if err != nil || conversation.TryKey(ctx, http.MethodGet, server+"/models", http.Header{}) != nil {
		return err
	}
	// llama-server and OpenRouter show their list to anybody. They look at the key before they find a request empty.
	return conversation.TryKey(ctx, http.MethodPost, server+"/chat/completions", bearer(key))
}

// Keyed lists the IDs of the providers that take a key.
func Keyed() []string { return []string{"anthropic", "openai", "gemini", "chat"} }
