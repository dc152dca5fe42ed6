//go:build linux

package gnome

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop/wayland"
	"reins/tools/desktop/wayland/portal"
)

//go:embed extension.js
var source string

const uuid = "helper@reins"

// revision tells this program's extension from an older one that the shell still runs.
var revision = fmt.Sprintf("%.6x", sha256.Sum256([]byte(source)))

// ErrNoExtension says that the extension must be installed, which Install does.
var ErrNoExtension = errors.New("on GNOME, reins needs its shell extension for the ring and the stop chord: run `reins doctor --fix`, then log out and in")

func folder() string { return filepath.Join(wayland.DataHome(), "gnome-shell", "extensions", uuid) }

// attach proves that it can read the person's files, which a sandboxed application cannot.
func (d *Display) attach() error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	key, _ := os.ReadFile(filepath.Join(folder(), "key")) // without it, the answer is no
	var running string
	err := d.helper().CallWithContext(ctx, helperName+".Attach", dbus.FlagNoAutoStart, string(key)).Store(&running)
	if refusal, refused := errors.AsType[dbus.Error](err); refused && strings.HasPrefix(refusal.Name, helperName) {
		return err
	} else if err != nil || running != revision {
		return ErrNoExtension
	}
	return nil
}

// Install writes the extension for the running shell, and switches it on. The shell loads it at the next login.
// run runs a program and returns its output.
func Install(ctx context.Context, run func(ctx context.Context, program string, args ...string) (string, error)) error {
	bus, err := portal.Connect()
	if err != nil {
		return err
	}
	defer bus.Close()
	var version string
	var major int
	err = bus.Object(shellName, "/org/gnome/Shell").StoreProperty(shellName+".ShellVersion", &version)
	if err == nil {
		_, err = fmt.Sscanf(version, "%d", &major)
	}
	if err != nil {
		return fmt.Errorf("GNOME's shell does not say its version: %w", err)
	}
	if err := Write(folder(), major); err != nil {
		return err
	}
	listed, err := run(ctx, "gsettings", "get", "org.gnome.shell", "enabled-extensions")
	if err != nil || strings.Contains(listed, "'"+uuid+"'") {
		return err
	}
	_, others, _ := strings.Cut(strings.TrimSpace(listed), "[")
	if others != "]" {
		others = ", " + others
	}
	_, err = run(ctx, "gsettings", "set", "org.gnome.shell", "enabled-extensions", "['"+uuid+"'"+others)
	return err
}

// Write puts the extension for a version of the shell into a folder.
func Write(dir string, major int) error {
	const oldest, firstWithModules, newest = 42, 45, 48
	if major < oldest || major > newest {
		return fmt.Errorf("reins's extension is for GNOME %d to %d, and this is %d: use an X11 session, or `--desktop private`", oldest, newest, major)
	}
	code := "const { Clutter, Gio, GLib, Meta, Shell, St } = imports.gi;\nconst Main = imports.ui.main, Keyboards = imports.misc.keyboardManager;\n" +
		source + "function init() { return new Helper(); }\n"
	if major >= firstWithModules {
		code = "import * as Main from 'resource:///org/gnome/shell/ui/main.js';\nimport * as Keyboards from 'resource:///org/gnome/shell/misc/keyboardManager.js';\n" +
			"const { Clutter, Gio, GLib, Meta, Shell, St } = imports.gi;\n" + source + "export default Helper;\n"
	}
	metadata, _ := json.Marshal(struct { // plain data cannot fail
		UUID        string   `json:"uuid"`
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Versions    []string `json:"shell-version"`
		Modes       []string `json:"session-modes"`
	}{uuid, "reins", "The ring and the stop chord of reins.", []string{fmt.Sprint(major)}, []string{"user", "unlock-dialog"}})
	err := os.MkdirAll(dir, 0o700)
	for name, content := range map[string]string{"extension.js": strings.Replace(code, "REVISION", revision, 1), "metadata.json": string(metadata), "key": rand.Text()} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return err
}
