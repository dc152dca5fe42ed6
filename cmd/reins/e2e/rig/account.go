package rig

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reins/store/config"
)

// ordinaryID is the user and the group that root drops to. /etc/passwd has no such user, as it has none of a directory service.
const ordinaryID = 61234

// Account is a reins that runs as an ordinary user, also when the tests run as root.
type Account struct {
	*Reins
	// Folder is the user's home folder. reins's own lies in it, in plain sight.
	Folder string
}

// NewAccount prepares a home with the given config.yaml, and starts nothing.
func NewAccount(t testing.TB, settings string) *Account {
	folder, temp := ShortTempDir(t), ShortTempDir(t)
	r := NewHome(t, append(Environ(t), "HOME="+folder, "TMPDIR="+temp), "")
	r.Home = config.Home(filepath.Join(folder, "state", "reins"))
	r.Env = append(r.Env, "REINS_HOME="+string(r.Home))
	r.Configure(settings)
	a := &Account{Reins: r, Folder: folder}
	a.Give(folder)
	a.Give(temp)
	Must(t, os.Chmod(filepath.Dir(Binary), 0o755))
	a.RunUnder("")
	return a
}

// RunUnder has every reins of the account started by a command, such as unshare, which is given reins's path and arguments.
func (a *Account) RunUnder(command string) {
	if os.Geteuid() == 0 {
		command = fmt.Sprintf("setpriv --reuid %d --regid %[1]d --clear-groups %s", ordinaryID, command)
	}
	a.Program = WriteFile(a.t, "reins", fmt.Sprintf("#!/bin/sh\ncd '%s'\nexec %s '%s' \"$@\"\n", a.Folder, command, Binary))
}

// Give makes the user the owner of a path and of all below it.
func (a *Account) Give(path string) {
	if os.Geteuid() != 0 {
		return
	}
	Must(a.t, filepath.WalkDir(path, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, ordinaryID, ordinaryID)
	}))
}

// Path is that of a file in the user's home folder.
func (a *Account) Path(name string) string { return filepath.Join(a.Folder, name) }

// Write makes the user's files, from pairs of a name and a text. A name that ends in a slash is a folder's.
func (a *Account) Write(pairs ...string) {
	a.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		folder, name := filepath.Split(pair[0])
		Must(a.t, os.MkdirAll(a.Path(folder), 0o755))
		if name != "" {
			Must(a.t, os.WriteFile(a.Path(pair[0]), []byte(pair[1]), 0o644))
		}
		top, _, _ := strings.Cut(pair[0], "/")
		a.Give(a.Path(top))
	}
}

// Snapshot words all that is in one of the user's folders: names, modes, times and contents.
func (a *Account) Snapshot(folder string) string {
	a.t.Helper()
	var text strings.Builder
	Must(a.t, filepath.Walk(a.Path(folder), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		fmt.Fprintln(&text, path, info.Mode(), info.ModTime().UnixNano())
		if info.Mode().IsRegular() {
			fmt.Fprintf(&text, "%q\n", MustRead(a.t, path))
		}
		return nil
	}))
	return text.String()
}
