package config

import (
	"os"
	"slices"
	"strings"

	"reins/store/redact"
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
type Secrets struct{ redactor redact.Redactor }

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
	value = strings.TrimSpace(value)
	if len(value) >= shortestSecret {
		s.redactor.Add(value)
	}
}

// Mask replaces each secret in text.
func (s *Secrets) Mask(text string) string { return s.redactor.Text(text) }

// With returns a redactor of these secrets and of a task's own.
func (s *Secrets) With(own ...string) *redact.Redactor { return s.redactor.Child(own...) }

// ChildEnv is the daemon's environment without any secret, under whatever name.
func (s *Secrets) ChildEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(keyVariables, name) || strings.HasPrefix(name, ValuePrefix) || s.Mask(entry) != entry
	})
}
