package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"reins/store/config/yamldoc"
)

// ErrChanged refuses to save over an edit that was made by other means.
var ErrChanged = errors.New("was changed elsewhere meanwhile, so nothing was saved: look at it again")

// Edit is a change of config.yaml that is not saved yet.
type Edit struct {
	*yamldoc.Editor
	// Before is what the file said when the edit began.
	Before Config

	home     Home
	hint     Hint
	original []byte
}

// BeginEdit reads the settings in order to change them.
func (h Home) BeginEdit(hint Hint) (*Edit, error) {
	data, err := h.readConfig()
	if err != nil {
		return nil, err
	}
	before, err := hint.parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h.ConfigPath(), err)
	}
	text, _ := yamldoc.UTF8(data) // parse has done the same
	return &Edit{Editor: yamldoc.NewEditor(string(text), "env", "headers"), Before: before, home: h, hint: hint, original: data}, nil
}

// After returns the settings as they would be, or says why reins could not load them.
func (e *Edit) After() (Config, error) {
	text, err := e.Text()
	if err != nil {
		return Config{}, err
	}
	return e.hint.parse([]byte(text))
}

// Save writes the file, as UTF-8, unless the result is not valid or the file has changed since BeginEdit.
func (e *Edit) Save() error {
	if _, err := e.After(); err != nil {
		return err
	}
	path, err := e.home.writableConfig()
	if err != nil {
		return err
	}
	now, err := e.home.readConfig()
	if err != nil {
		return err
	}
	if !bytes.Equal(now, e.original) {
		return fmt.Errorf("config.yaml %w", ErrChanged)
	}
	text, _ := e.Text() // After has checked it
	return WriteFile(path, []byte(text))
}

// writableConfig returns the file to replace. A link to it stays a link, and one that its owner has protected stays as it is.
func (h Home) writableConfig() (string, error) {
	if _, err := os.Lstat(h.ConfigPath()); errors.Is(err, fs.ErrNotExist) {
		return h.ConfigPath(), nil
	}
	file, err := os.OpenFile(h.ConfigPath(), os.O_WRONLY, 0)
	if err != nil {
		return "", fmt.Errorf("the settings cannot be saved: %w", err)
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(h.ConfigPath())
}
