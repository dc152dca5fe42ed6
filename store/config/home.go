// Package config is what reins keeps beside its log: the home folder, the
// settings, the daemon's address, and the keys.
package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"reins/control/userpath"
)

// Home is the folder that holds all of reins's state.
type Home string

// FindHome returns $REINS_HOME, or the OS's per-user folder. It creates nothing.
func FindHome() (Home, error) {
	dir := os.Getenv("REINS_HOME")
	if dir == "" {
		base, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("%w: set REINS_HOME to a folder for reins", err)
		}
		dir = filepath.Join(base, "reins")
	}
	return HomeAt(dir)
}

// HomeAt returns the home in a folder that the user has named.
func HomeAt(dir string) (Home, error) {
	dir, err := filepath.Abs(userpath.Expand(dir))
	return Home(dir), err
}

// Create makes the folder, which only its owner can read.
func (h Home) Create() error {
	err := os.MkdirAll(string(h), 0o700)
	if err == nil {
		err = os.Chmod(string(h), 0o700)
	}
	if err != nil {
		return fmt.Errorf("%w: set REINS_HOME to a folder that you own", err)
	}
	return nil
}

// Path names a file in the home.
func (h Home) Path(name string) string { return filepath.Join(string(h), name) }

// LockPath is the file that the home's one daemon locks.
func (h Home) LockPath() string { return h.Path("daemon.lock") }

// PIDPath holds its process ID. On Windows nobody could read that in a locked file.
func (h Home) PIDPath() string { return h.Path("daemon.pid") }

// Spare returns a folder outside the home, in which its daemon holds a second lock and names itself again.
// That is how a daemon is found once its home has been moved or deleted.
func (h Home) Spare() (Home, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	// Machines may share a cache folder, and a process ID holds on only one.
	host, err := os.Hostname()
	name := sha256.Sum256([]byte(host + "\x00" + string(h)))
	return Home(filepath.Join(cache, "reins", "daemons", hex.EncodeToString(name[:16]))), err
}

// DaemonPID reports whether a daemon holds the lock, and which; pid is 0 if it has not written it yet.
func (h Home) DaemonPID() (pid int, running bool) {
	lock := flock.New(h.LockPath(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return 0, false
	}
	text, _ := os.ReadFile(h.PIDPath())
	pid, _ = strconv.Atoi(string(text))
	return pid, true
}

// Daemon is how to reach the running daemon.
type Daemon struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	PID   int    `json:"pid"`
}

// DaemonPath is the file that holds it.
func (h Home) DaemonPath() string { return h.Path("daemon.json") }

// ReadDaemon returns what the last daemon published; it may have died since.
func (h Home) ReadDaemon() (daemon Daemon, err error) {
	data, err := os.ReadFile(h.DaemonPath())
	if err == nil {
		err = json.Unmarshal(data, &daemon)
	}
	return daemon, err
}

// PublishDaemon tells clients that the daemon is ready.
func (h Home) PublishDaemon(daemon Daemon) error {
	data, err := json.Marshal(daemon)
	if err != nil {
		return err
	}
	return WriteFile(h.DaemonPath(), data)
}

// WithdrawDaemon removes what PublishDaemon wrote.
func (h Home) WithdrawDaemon() { _ = os.Remove(h.DaemonPath()) } // clients trust the lock, not this file

// WriteFile replaces a file whole or not at all, with mode 0600.
func WriteFile(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
