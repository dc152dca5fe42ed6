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
	// check returns config.ErrKeyRefused, or another error if the service gave no verdict.
	check func(ctx context.Context, settings config.Config, key string) error
}

// Find returns the service that a person has named, in any letter case.
func Find(name string) (Service, error) {
	engine := strings.ToLower(name)
	if slices.Contains(web.Engines, engine) {
		return Service{ID: engine, Name: engine, check: func(ctx context.Context, _ config.Config, key string) error {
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

// Keep saves a key unless the service refuses it. One that cannot be checked, as when the machine is offline, is saved.
func (s Service) Keep(ctx context.Context, keys *config.Keys, text string) (kept wire.KeyKept, err error) {
	key, err := config.ParseKey(text)
	if err != nil {
		return kept, err
	}
	settings, _ := keys.Home().Load(spelling.Hint) // a fault in it is reported when a task starts
	limited, cancel := context.WithTimeout(ctx, checkWait)
	defer cancel()
	verdict := s.check(limited, settings, key)
	if ctx.Err() != nil {
		return kept, context.Cause(ctx)
	}
	if verdict != nil {
		// A service may quote the key that it was sent.
		secrets := config.NewSecrets()
		secrets.Add(key)
		words := secrets.Mask(verdict.Error())
		if errors.Is(verdict, config.ErrKeyRefused) {
			return kept, fmt.Errorf("%w%s; it was not saved", config.ErrKeyRefused, strings.TrimPrefix(words, config.ErrKeyRefused.Error()))
		}
		kept.Unchecked = words
	}
	kept.Kept, err = keys.Set(s.ID, key)
	kept.InUse = keys.Source(s.ID)
	return kept, err
}
