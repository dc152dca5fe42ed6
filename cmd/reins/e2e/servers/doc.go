// Package servers tests reins against a real llama-server and a real Ollama: `make test-servers`.
// They serve a tiny model that the tests write, so the servers' templates, schema handling
// and streaming are real. That shows that the protocols work, and nothing of a model's skill.
package servers
