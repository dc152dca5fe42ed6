package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/zalando/go-keyring"
)

// KeyVariable names the environment variable for a provider's key.
func KeyVariable(provider string) string { return strings.ToUpper(provider) + "_API_KEY" }

// KeySource says where a key is kept.
type KeySource string

// A key is looked for in this order.
const (
	InEnvironment KeySource = "environment"
	InFile        KeySource = "file"
	InKeyring     KeySource = "keyring"
	NoKey         KeySource = ""
)

// keyringWait leaves time for the person to unlock the keyring.
const keyringWait = 30 * time.Second

// ErrNotAKey refuses text that cannot be an API key.
var ErrNotAKey = errors.New("that is no API key: a key is one word of ASCII, with no spaces")

// ErrKeyRefused says that a key's own service does not take it.
var ErrKeyRefused = errors.New("the service refused the key")

// ParseKey returns the key in what a person has typed or pasted.
func ParseKey(text string) (string, error) {
	key := strings.TrimSpace(text)
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", ErrNotAKey
	}
	return key, nil
}

// Keys finds and keeps the providers' API keys.
type Keys struct {
	home    Home
	secrets *Secrets
}

// NewKeys returns a home's keys. Each key that is read becomes one of the secrets.
func NewKeys(home Home, secrets *Secrets) *Keys { return &Keys{home: home, secrets: secrets} }

// Home is the one whose keys they are.
func (k *Keys) Home() Home { return k.home }

// keyPath holds the key itself or, if it is empty, says that the keyring does.
// So a home with no key never wakes the keyring.
func (k *Keys) keyPath(provider string) string { return k.home.Path(provider + ".key") }

// account keeps the keys of two homes apart.
func (k *Keys) account(provider string) string { return provider + " for " + string(k.home) }

// Source says where a provider's key is, without reading the keyring.
func (k *Keys) Source(provider string) KeySource {
	_, source := k.local(provider)
	return source
}

// IsKept reports whether Set has kept a key for a provider, even if one in the environment goes before it.
func (k *Keys) IsKept(provider string) bool {
	_, err := os.Stat(k.keyPath(provider))
	return err == nil
}

func (k *Keys) local(provider string) (string, KeySource) {
	if key := strings.TrimSpace(os.Getenv(KeyVariable(provider))); key != "" {
		return key, InEnvironment
	}
	data, err := os.ReadFile(k.keyPath(provider))
	key := strings.TrimSpace(string(data))
	switch {
	case err != nil:
		return "", NoKey
	case key == "":
		return "", InKeyring
	}
	k.secrets.Add(key)
	return key, InFile
}

// Get returns a provider's key, or "" if there is none.
func (k *Keys) Get(provider string) (string, error) {
	key, source := k.local(provider)
	if source != InKeyring {
		return key, nil
	}
	key, err := askKeyring(func() (string, error) { return keyring.Get("reins", k.account(provider)) })
	if err != nil {
		return "", fmt.Errorf("the keyring did not give the key (%w): unlock it, or run `reins login` again", err)
	}
	k.secrets.Add(key)
	return key, nil
}

// Set keeps a key in the OS keyring or, where there is none, in a file of mode 0600.
func (k *Keys) Set(provider, text string) (KeySource, error) {
	key, err := ParseKey(text)
	if err != nil {
		return NoKey, err
	}
	k.secrets.Add(key)
	if err := k.home.Create(); err != nil {
		return NoKey, err
	}
	if _, err := askKeyring(func() (string, error) { return "", keyring.Set("reins", k.account(provider), key) }); err == nil {
		return InKeyring, WriteFile(k.keyPath(provider), nil)
	}
	return InFile, WriteFile(k.keyPath(provider), []byte(key+"\n"))
}

// Remove deletes the key that Set kept, and says where it was. One in the environment stays.
func (k *Keys) Remove(provider string) (KeySource, error) {
	data, err := os.ReadFile(k.keyPath(provider))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return NoKey, nil
	case err != nil:
		return NoKey, err
	case strings.TrimSpace(string(data)) != "":
		return InFile, os.Remove(k.keyPath(provider))
	}
	_, err = askKeyring(func() (string, error) { return "", keyring.Delete("reins", k.account(provider)) })
	if err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return NoKey, fmt.Errorf("the key is still in the keyring (%w): unlock that, and try again from your desktop's session", err)
	}
	return InKeyring, os.Remove(k.keyPath(provider))
}

// HasSessionBus reports whether there is a D-Bus session to talk to. Without
// this check the library would start one.
func HasSessionBus() bool {
	if address := os.Getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" {
		return !strings.HasPrefix(address, "disabled:") && !strings.HasPrefix(address, "autolaunch:")
	}
	_, err := os.Stat(fmt.Sprintf("/run/user/%d/bus", os.Getuid()))
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)
}

func askKeyring(ask func() (string, error)) (string, error) {
	if runtime.GOOS == "linux" && !HasSessionBus() {
		return "", errors.New("there is no D-Bus session")
	}
	ctx, cancel := context.WithTimeout(context.Background(), keyringWait)
	defer cancel()
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = ask()
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return "", fmt.Errorf("no answer in %s", keyringWait)
	}
}
