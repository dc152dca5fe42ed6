package config

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// keyVariables hold the vendors' keys. None of them reaches a child process.
var keyVariables = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "CHAT_API_KEY", "OLLAMA_API_KEY",
	"TAVILY_API_KEY", "EXA_API_KEY",
}

// ValuePrefix begins the variables that give a script its values, which may be secret.
const ValuePrefix = "REINS_SET_"

// shortestSecret keeps a placeholder key such as "test" from garbling the log.
const shortestSecret = 12

// Secrets knows the values that must stay out of the log, of models and of children.
type Secrets struct {
	mu     sync.RWMutex
	values []string
}

// NewSecrets starts with the keys in the environment.
func NewSecrets() *Secrets {
	s := &Secrets{}
	for _, name := range keyVariables {
		s.Add(os.Getenv(name))
	}
	return s
}

// Add makes value a secret.
func (s *Secrets) Add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if value = strings.TrimSpace(value); len(value) >= shortestSecret && !slices.Contains(s.values, value) {
		s.values = append(s.values, value)
	}
}

// Mask replaces each secret in text.
func (s *Secrets) Mask(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, "[secret]")
	}
	return text
}

// ChildEnv is the daemon's environment without any secret, under whatever name.
func (s *Secrets) ChildEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(keyVariables, name) || strings.HasPrefix(name, ValuePrefix) || s.Mask(entry) != entry
	})
}
