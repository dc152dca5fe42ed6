// Package login checks an API key with its service before it is kept.
package login

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/agent/planner/model/providers"
	"reins/store/config"
	"reins/tools/spelling"
	"reins/tools/web"
	"reins/ui/wire"
)

// checkWait is how long a service gets to answer before the key is kept unchecked.
const checkWait = 10 * time.Second

// Service is a model provider or a search service.
type Service struct {
	ID, Name string
	// ChargesForCheck says that a check is a search, which is paid for.
	ChargesForCheck bool
	// check returns config.ErrKeyRefused, or another error if the service gave no verdict.
	check func(ctx context.Context, settings config.Config, key string) error
}

// Find returns the service that a person has named, in any letter case.
func Find(name string) (Service, error) {
	engine := strings.ToLower(name)
	if slices.Contains(web.Engines, engine) {
		return Service{ID: engine, Name: engine, ChargesForCheck: true, check: func(ctx context.Context, _ config.Config, key string) error {
			taken, err := web.TakesKey(ctx, engine, key)
			if err == nil && !taken {
				return config.ErrKeyRefused
			}
			return err
		}}, nil
	}
	provider, err := providers.Find(name)
	if err != nil {
		return Service{}, fmt.Errorf("%w, %s", err, strings.Join(web.Engines, ", "))
	}
	return Service{ID: provider.ID, Name: provider.Name, check: provider.CheckKey}, nil
}

// Services lists those that take a key.
func Services() (all []Service) {
	for _, name := range slices.Concat(providers.Keyed(), web.Engines) {
		service, _ := Find(name) // the names are those that it knows
		all = append(all, service)
	}
	return all
}

// ChatServer is one of the servers that get the chat provider's key, which may be empty.
func ChatServer(address string) Service {
	return Service{ID: "chat", check: func(ctx context.Context, _ config.Config, key string) error {
		return providers.CheckServer(ctx, address, key)
	}}
}

// Check asks the service about a key. The error is config.ErrKeyRefused, or else says why there is no verdict.
func (s Service) Check(ctx context.Context, settings config.Config, key string) error {
	ctx, cancel := context.WithTimeout(ctx, checkWait)
	defer cancel()
	verdict := s.check(ctx, settings, key)
	if verdict == nil {
		return nil
	}
	// A service may quote the key that it was sent.
	secrets := config.NewSecrets()
	secrets.Add(key)
	words := secrets.Mask(verdict.Error())
	if errors.Is(verdict, config.ErrKeyRefused) {
		return fmt.Errorf("%w%s", config.ErrKeyRefused, strings.TrimPrefix(words, config.ErrKeyRefused.Error()))
	}
	return errors.New(words)
}

// Keep saves a key unless the service refuses it. One that cannot be checked, as when the machine is offline, is saved.
func (s Service) Keep(ctx context.Context, keys *config.Keys, text string) (kept wire.KeyKept, err error) {
	key, err := config.ParseKey(text)
	if err != nil {
		return kept, err
	}
	settings, _ := keys.Home().Load(spelling.Hint) // a fault in it is reported when a task starts
	switch verdict := s.Check(ctx, settings, key); {
	case ctx.Err() != nil:
		return kept, context.Cause(ctx)
	case errors.Is(verdict, config.ErrKeyRefused):
		return kept, fmt.Errorf("%w; it was not saved", verdict)
	case verdict != nil:
		kept.Unchecked = verdict.Error()
	}
	kept.Kept, err = keys.Set(s.ID, key)
	kept.InUse = keys.Source(s.ID)
	return kept, err
}
