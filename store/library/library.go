// Package library keeps the person's scripts, as plain YAML files in a folder of the home.
// It knows nothing of what a script means. No call replaces or deletes text that its caller has not seen.
package library

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"reins/store/config"
)

// MaxBytes is the size of the largest script.
const MaxBytes = 8 << 20

// The reasons for which a call changes nothing.
var (
	ErrNotFound = errors.New("the library has no script of this name")
	ErrExists   = errors.New("the library already has a script of this name")
	ErrChanged  = errors.New("the script was changed elsewhere since you opened it")
	ErrTooLarge = fmt.Errorf("the script is larger than %d MiB: split it", MaxBytes>>20)
)

// Library is the scripts of one home. Any number of them may use that home at once.
type Library struct{ dir string }

// Open returns a home's library. Its folder is made with the first script.
func Open(home config.Home) Library { return Library{dir: home.Path("scripts")} }

// Dir is the folder that holds the files.
func (l Library) Dir() string { return l.dir }

// Entry is a script as a list shows it.
type Entry struct {
	Name     string    `json:"name"`
	Modified time.Time `json:"modified"`
	file     string
}

// Script is an entry with its text.
type Script struct {
	Entry
	Text []byte
	// Version names the text, for a later Save or Delete.
	Version string
}

// List returns the scripts in the order of their names.
func (l Library) List() ([]Entry, error) {
	files, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries := []Entry{}
	for _, file := range files {
		name, isScript := nameOf(file.Name())
		info, err := os.Stat(filepath.Join(l.dir, file.Name()))
		if isScript && err == nil && info.Mode().IsRegular() {
			entries = append(entries, Entry{Name: name, Modified: info.ModTime(), file: file.Name()})
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return entries, nil
}

// Read returns the named script.
func (l Library) Read(name string) (Script, error) {
	entry, err := l.find(name)
	if err != nil {
		return Script{}, err
	}
	file, err := os.Open(l.path(entry))
	if err != nil {
		return Script{}, err
	}
	defer file.Close()
	// One byte too many is kept, so that a file that was put there by hand is refused as too large, and can still be deleted.
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	sum := sha256.Sum256(text)
	return Script{Entry: entry, Text: text, Version: hex.EncodeToString(sum[:16])}, err
}

// Create adds a script, unless its name is taken.
func (l Library) Create(name string, text []byte) (Script, error) {
	return l.change(func() (string, error) { return l.create(name, text) })
}

// Add adds a script under the name or, if that is taken, under the name with a number after it.
func (l Library) Add(name string, text []byte) (Script, error) {
	return l.change(func() (string, error) {
		added, err := l.create(name, text)
		for n := 2; errors.Is(err, ErrExists); n++ {
			added, err = l.create(fmt.Sprintf("%s (%d)", strings.TrimSpace(name), n), text)
		}
		return added, err
	})
}

// Save replaces a script's text, if it is still the given version.
func (l Library) Save(name, version string, text []byte) (Script, error) {
	return l.change(func() (string, error) {
		entry, err := l.findUnchanged(name, version)
		if err != nil {
			return "", err
		}
		// A link into the person's own folder of scripts stays a link.
		path, err := filepath.EvalSymlinks(l.path(entry))
		if err != nil {
			return "", err
		}
		return name, write(path, text)
	})
}

// Rename gives a script a name that is not taken.
func (l Library) Rename(name, newName string) (Script, error) {
	return l.change(func() (string, error) {
		entry, err := l.find(name)
		if err != nil {
			return "", err
		}
		renamed, err := l.vacant(newName, entry)
		if err != nil {
			return "", err
		}
		return renamed.Name, os.Rename(l.path(entry), l.path(renamed))
	})
}

// Delete removes a script, if it is still the given version.
func (l Library) Delete(name, version string) error {
	return l.locked(func() error {
		entry, err := l.findUnchanged(name, version)
		if err != nil {
			return err
		}
		return os.Remove(l.path(entry))
	})
}

func (l Library) path(entry Entry) string { return filepath.Join(l.dir, entry.file) }

func (l Library) find(name string) (Entry, error) {
	entries, err := l.List()
	if err != nil {
		return Entry{}, err
	}
	at := slices.IndexFunc(entries, func(entry Entry) bool { return entry.Name == name })
	if at < 0 {
		return Entry{}, fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	return entries[at], nil
}

func (l Library) findUnchanged(name, version string) (Entry, error) {
	script, err := l.Read(name)
	if err == nil && script.Version != version {
		err = ErrChanged
	}
	return script.Entry, err
}

// vacant returns the entry for a name that no script but self has.
// Names that differ only in letter case are one name, as they are one file on Windows and macOS.
func (l Library) vacant(name string, self Entry) (Entry, error) {
	name = strings.TrimSpace(name)
	file, err := fileName(name)
	if err != nil {
		return Entry{}, err
	}
	entries, err := l.List()
	for _, other := range entries {
		if other.file != self.file && strings.EqualFold(other.Name, name) {
			return Entry{}, fmt.Errorf("%w: %q", ErrExists, other.Name)
		}
	}
	return Entry{Name: name, file: file}, err
}

func (l Library) create(name string, text []byte) (string, error) {
	entry, err := l.vacant(name, Entry{})
	if err != nil {
		return "", err
	}
	return entry.Name, write(l.path(entry), text)
}

func write(path string, text []byte) error {
	if len(text) > MaxBytes {
		return ErrTooLarge
	}
	return config.WriteFile(path, text)
}

// change runs work under the lock, and returns the script that work names as it left it.
func (l Library) change(work func() (name string, err error)) (script Script, err error) {
	err = l.locked(func() error {
		name, err := work()
		if err == nil {
			script, err = l.Read(name)
		}
		return err
	})
	return script, err
}

func (l Library) locked(work func() error) error {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(l.dir, ".lock"))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	return work()
}
