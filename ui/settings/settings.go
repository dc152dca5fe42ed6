// Package settings shows and changes all that the dashboard's settings page has: config.yaml,
// the keys, the kept profiles and the start at login. Nothing that it returns holds a secret.
package settings

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"reins/agent"
	"reins/store/config"
	"reins/tools/spelling"
	"reins/ui/doctor"
	"reins/ui/session"
	"reins/ui/wire"
)

// Service is the settings of one running daemon.
type Service struct {
	Home config.Home
	Keys *config.Keys
	// ReplaceChords arms the stop chords and calls save, unless that would leave none that works.
	ReplaceChords func(chords []string, save func() error) error
	// ClaimProfile keeps tasks from a profile until release is called, and reports whether none has it now.
	ClaimProfile func(name string) (release func(), free bool)

	changing sync.Mutex
}

func invalid(format string, args ...any) error {
	return &agent.Refusal{Kind: agent.Invalid, Err: fmt.Errorf(format, args...)}
}

func notNow(format string, args ...any) error {
	return &agent.Refusal{Kind: agent.NotNow, Err: fmt.Errorf(format, args...)}
}

// Get returns the settings as they stand.
func (s *Service) Get() wire.Settings {
	view := wire.Settings{
		Path: s.Home.ConfigPath(), Keys: s.keyStates(), Profiles: s.profiles(), StartAtLogin: session.Autostart() != "",
		Values: map[string]string{}, Chords: []string{}, Models: []wire.Server{}, MCPServers: []wire.Server{},
	}
	file, err := s.Home.Load(spelling.Hint)
	if err != nil {
		view.Problem = err.Error()
		return view
	}
	view.Values, view.Chords, view.Models, view.MCPServers = valuesOf(file), chordNames(file), modelsOf(file), mcpServersOf(file)
	return view
}

// lineNumber begins a fault in the file, where it would name a line that was never saved.
var lineNumber = regexp.MustCompile(`^line \d+: `)

// Change saves all of a change or none of it.
func (s *Service) Change(change wire.SettingsChange) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	edit, err := s.Home.BeginEdit(spelling.Hint)
	if err != nil {
		return notNow("%w", err)
	}
	if err := apply(edit, change); err != nil {
		return err
	}
	after, err := edit.After()
	if err != nil {
		return invalid("%s", lineNumber.ReplaceAllString(err.Error(), ""))
	}
	if slices.ContainsFunc(change.Values, func(value wire.ValueChange) bool { return value.Name == hotkeys }) {
		err = s.ReplaceChords(after.Hotkeys, edit.Save)
	} else {
		err = edit.Save()
	}
	if err != nil {
		return notNow("%w", err)
	}
	return nil
}

func apply(edit *config.Edit, change wire.SettingsChange) error {
	var errs []error
	for _, value := range change.Values {
		errs = append(errs, changeValue(edit, value))
	}
	for _, model := range change.Models {
		errs = append(errs, changeModel(edit, model))
	}
	for _, server := range change.MCPServers {
		errs = append(errs, changeMCPServer(edit, server))
	}
	return errors.Join(errs...)
}

// StartAtLogin has the daemon start at each login, or no longer.
func (s *Service) StartAtLogin(on bool) error { return session.SetAutostart(s.Home, on) }

// Examine returns what `reins doctor` finds, with fix as its flag.
func (s *Service) Examine(ctx context.Context, fix bool) (findings []wire.Finding) {
	for _, found := range doctor.Examine(ctx, s.Home, fix) {
		findings = append(findings, wire.Finding{Subject: found.Subject, Level: string(found.Level), Text: found.Text})
	}
	return findings
}
