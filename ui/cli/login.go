package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"

	"reins/control"
	"reins/store/config"
	"reins/ui/login"
)

const defaultService = "anthropic"

// Login checks and keeps a service's key, typed unseen or piped in.
func (t *Terminal) Login(ctx context.Context, name string) error {
	service, err := login.Find(cmp.Or(name, defaultService))
	if err != nil {
		return Usage(err)
	}
	key, err := t.readSecret(ctx, service.Name+" API key (it will not show): ")
	if err != nil {
		return err
	}
	if strings.TrimSpace(key) == "" {
		return Usage(fmt.Errorf("no key was given: type one for %s, or pipe it in. For another service, name it: `reins login PROVIDER`", service.Name))
	}
	kept, err := service.Keep(ctx, config.NewKeys(t.Home, config.NewSecrets()), key)
	switch {
	case errors.Is(err, config.ErrNotAKey):
		return Usage(err)
	case err != nil:
		return err
	case kept.Unchecked != "":
		t.printStatus("The key could not be checked, and is saved all the same: %s", kept.Unchecked)
	default:
		t.printResult("The key works with %s.", service.Name)
	}
	if kept.Kept == config.InKeyring {
		t.printResult("The key is in your keyring.")
	} else {
		t.printResult("There is no keyring to use, so the key is in %s, in a file that only you can read.", t.Home)
	}
	if kept.InUse == config.InEnvironment {
		t.printStatus("%s is set, and comes first for a daemon that starts with it.", config.KeyVariable(service.ID))
	}
	return nil
}

// Logout removes the key that Login kept.
func (t *Terminal) Logout(_ context.Context, name string) error {
	service, err := login.Find(cmp.Or(name, defaultService))
	if err != nil {
		return Usage(err)
	}
	keys := config.NewKeys(t.Home, config.NewSecrets())
	switch was, err := keys.Remove(service.ID); {
	case err != nil:
		return err
	case was == config.NoKey:
		t.printResult("reins keeps no key for %s. For another service, name it: `reins logout PROVIDER`.", service.Name)
	default:
		t.printResult("The key for %s is removed from the %s.", service.Name, was)
	}
	if keys.Source(service.ID) == config.InEnvironment {
		t.printStatus("%s is still set, and a daemon that starts with it uses that key.", config.KeyVariable(service.ID))
	}
	return nil
}

func (t *Terminal) readSecret(ctx context.Context, question string) (string, error) {
	fd := int(t.In.Fd())
	before, notTerminal := term.GetState(fd)
	secret, err := control.Abandonable(ctx, func() (string, error) {
		if notTerminal != nil {
			return bufio.NewReader(t.In).ReadString('\n')
		}
		fmt.Fprint(t.Err, question)
		typed, err := term.ReadPassword(fd)
		return string(typed), err
	})
	if notTerminal == nil {
		_ = term.Restore(fd, before) // after Ctrl+C the echo would stay off
		fmt.Fprintln(t.Err)
	}
	switch {
	case ctx.Err() != nil:
		return "", &Exit{Code: ExitStopped}
	case errors.Is(err, io.EOF):
		return secret, nil
	}
	return secret, err
}
