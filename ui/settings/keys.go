package settings

import (
	"context"
	"errors"
	"strings"
	"sync"

	"reins/store/config"
	"reins/tools/spelling"
	"reins/ui/login"
	"reins/ui/wire"
)

func (s *Service) keyStates() (states []wire.KeyState) {
	for _, service := range login.Services() {
		id := service.ID
		states = append(states, wire.KeyState{ID: id, Name: service.Name, Source: s.Keys.Source(id), Kept: s.Keys.IsKept(id), Variable: config.KeyVariable(id)})
	}
	return states
}

// RemoveKey deletes the key that reins keeps for a service.
func (s *Service) RemoveKey(name string) error {
	service, err := login.Find(name)
	if err != nil {
		return invalid("%w", err)
	}
	_, err = s.Keys.Remove(service.ID)
	return err
}

// Check asks each service that has a key, if that is free, and each chat server.
func (s *Service) Check(ctx context.Context) wire.Checks {
	file, _ := s.Home.Load(spelling.Hint) // Get reports a fault in it
	checks := wire.Checks{Keys: map[string]wire.Check{}, Models: map[string]wire.Check{}}
	var (
		mu  sync.Mutex
		all sync.WaitGroup
	)
	begin := func(results map[string]wire.Check, name string, service login.Service) {
		all.Go(func() {
			check := s.check(ctx, service, file)
			mu.Lock()
			defer mu.Unlock()
			results[name] = check
		})
	}
	for _, service := range login.Services() {
		if !service.ChargesForCheck && s.Keys.Source(service.ID) != config.NoKey {
			begin(checks.Keys, service.ID, service)
		}
	}
	for name, model := range file.Models {
		if model.URL != "" && strings.HasPrefix(strings.ToLower(name), "chat/") {
			begin(checks.Models, name, login.ChatServer(model.URL))
		}
	}
	all.Wait()
	return checks
}

func (s *Service) check(ctx context.Context, service login.Service, file config.Config) wire.Check {
	key, err := s.Keys.Get(service.ID)
	if err == nil {
		err = service.Check(ctx, file, key)
	}
	if err != nil {
		return wire.Check{Problem: err.Error(), Refused: errors.Is(err, config.ErrKeyRefused)}
	}
	return wire.Check{}
}
