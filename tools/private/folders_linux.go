package private

import (
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reins/control/proc"
)

// firstRun holds the settings that keep a new profile from greeting a script with dialogs.
//
//go:embed firstrun
var firstRun embed.FS

// baseFolders are the XDG folders that make up a profile. Applications find a
// running copy of themselves through these, whatever the display or the bus.
var baseFolders = []struct{ variable, name, usually string }{
	{"XDG_CONFIG_HOME", "config", ".config"},
	{"XDG_DATA_HOME", "data", ".local/share"},
	{"XDG_STATE_HOME", "state", ".local/state"},
	{"XDG_CACHE_HOME", "cache", ".cache"},
}

// shared names the entries of the person's base folders that a profile links to.
// It lists what is safe, and not what is unsafe, so that an unknown application is kept apart.
var shared = strings.Fields(`
	git gh glab-cli hub jj lazygit mercurial sapling
	bash fish zsh nushell direnv mise asdf nix starship.toml vim nvim helix nano tmux
	curlrc wget httpie rclone restic syncthing yt-dlp sops age op gopass pandoc ripgrep bat
	pip pipx pypoetry pdm uv virtualenv virtualenvs conda jupyter matplotlib huggingface
	go go-build npm pnpm yarn configstore fnm deno node ms-playwright composer gem NuGet ccache
	containers docker helm gcloud doctl hcloud flatpak systemd
	fontconfig fonts icons themes mime applications mimeapps.list user-dirs.dirs user-dirs.locale`)

// folders are where one desktop keeps its files.
type folders struct {
	world proc.Files
	// own holds its cookie and its servers' logs.
	own string
	// temp holds its runtime and temporary folders.
	temp string
	// profile is inside own, unless it is a kept one.
	profile string
}

func newFolders(options Options) folders {
	id := strings.ToLower(rand.Text()[:10])
	own := filepath.Join(options.Dir, id)
	return folders{world: options.World, own: own, temp: tempFolder(options.Temp, id), profile: cmp.Or(options.Profile, filepath.Join(own, "profile"))}
}

// HostTemp is Options.Temp outside a sandbox.
const HostTemp = "/tmp"

func tempFolder(parent, id string) string { return filepath.Join(parent, "reins-"+id) }

// RemoveLeftovers removes the files of the desktops in dir, none of which may be running.
func RemoveLeftovers(dir string) error {
	entries, _ := os.ReadDir(dir) // it need not exist
	for _, entry := range entries {
		_ = os.RemoveAll(tempFolder(HostTemp, entry.Name())) // if it fails, the system empties /tmp in time
	}
	return os.RemoveAll(dir)
}

// create makes the folders, and returns the variables that lead programs to them.
func (f folders) create(person []string) (variables []string, err error) {
	runtime, temp := filepath.Join(f.temp, "run"), filepath.Join(f.temp, "tmp")
	if err := f.world.MkdirAll(f.own, 0o700); err != nil {
		return nil, err
	}
	// Mkdir fails if someone else has taken the name in /tmp.
	for _, folder := range []string{f.temp, runtime, temp} {
		if err := f.world.Mkdir(folder, 0o700); err != nil {
			return nil, err
		}
	}
	variables = []string{
		"XDG_RUNTIME_DIR=" + runtime, "TMPDIR=" + temp, "TMP=" + temp, "TEMP=" + temp, "TMUX_TMPDIR=" + temp,
		// Firefox prefers ~/.mozilla to the XDG folders.
		"XRE_PROFILE_PATH=" + filepath.Join(f.profile, "firefox"),
	}
	for _, base := range baseFolders {
		ours := filepath.Join(f.profile, base.name)
		theirs := cmp.Or(lookUp(person, base.variable), filepath.Join(lookUp(person, "HOME"), base.usually))
		if err := f.world.MkdirAll(ours, 0o700); err != nil {
			return nil, err
		}
		err = errors.Join(err, f.linkShared(theirs, ours))
		if base.name == "data" {
			// Even if the person has no trash yet: what is moved there must not vanish with the desktop.
			err = errors.Join(err, f.link(theirs, ours, "Trash"))
		}
		variables = append(variables, base.variable+"="+ours)
	}
	return variables, errors.Join(err, f.linkShared(lookUp(person, "XDG_RUNTIME_DIR"), runtime), f.disableKeyrings(runtime), f.writeFirstRun())
}

func (f folders) linkShared(theirs, ours string) (err error) {
	entries, _ := f.world.ReadDir(theirs) // the person need not have this folder
	for _, entry := range entries {
		if slices.Contains(shared, entry.Name()) {
			err = errors.Join(err, f.link(theirs, ours, entry.Name()))
		}
	}
	return err
}

// link leaves alone what a kept profile has already.
func (f folders) link(theirs, ours, name string) error {
	err := f.world.Symlink(filepath.Join(theirs, name), filepath.Join(ours, name))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// disableKeyrings keeps the desktop's bus from starting a keyring, which would
// hold up a browser's first page with a dialog that asks for a new password.
func (f folders) disableKeyrings(runtime string) error {
	services := filepath.Join(runtime, "dbus-1", "services") // the bus looks here first
	err := f.world.MkdirAll(services, 0o700)
	for _, name := range []string{"org.freedesktop.secrets", "org.freedesktop.impl.portal.Secret", "org.kde.kwalletd5", "org.kde.kwalletd6"} {
		service := "[D-BUS Service]\nName=" + name + "\nExec=/bin/false\n"
		err = errors.Join(err, f.world.WriteFile(filepath.Join(services, name+".service"), []byte(service), 0o600))
	}
	return err
}

// writeFirstRun also leaves alone what a kept profile has already.
func (f folders) writeFirstRun() error {
	return fs.WalkDir(firstRun, "firstrun", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(f.profile, strings.TrimPrefix(name, "firstrun"))
		if _, missing := f.world.Lstat(path); err != nil || missing == nil {
			return err
		}
		if entry.IsDir() {
			return f.world.Mkdir(path, 0o700)
		}
		content, err := firstRun.ReadFile(name)
		if err != nil {
			return err
		}
		return f.world.WriteFile(path, content, 0o600)
	})
}
