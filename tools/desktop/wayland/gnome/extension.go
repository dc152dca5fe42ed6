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
	"regexp"
	"slices"
	"strconv"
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

// NewLogin is how to have the shell load an extension. GNOME's menu has no Log Out where there is one user and one kind of session.
const NewLogin = "log out and in (`gnome-session-quit` logs out) or restart"

// ErrNoExtension says that the extension must be installed, which Install does.
var ErrNoExtension = errors.New("on GNOME, reins needs its shell extension for the ring and the stop chord: run `reins doctor --fix`, then " + NewLogin)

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
	}
	if err == nil && running == revision {
		return nil
	}
	var failures []string
	// A shell that cannot be asked has no failure to tell of.
	_ = d.Bus.Object(shellName, shellPath).CallWithContext(ctx, shellName+".Extensions.GetExtensionErrors", dbus.FlagNoAutoStart, uuid).Store(&failures)
	if len(failures) > 0 {
		return fmt.Errorf("%w. The shell could not start the one that is installed (%s), and if that happens again this GNOME needs a newer reins", ErrNoExtension, failures[0])
	}
	return ErrNoExtension
}

// Runner runs a program and returns its output.
type Runner func(ctx context.Context, program string, args ...string) (string, error)

// Install writes the extension for the running shell, and switches it on. The shell loads it at the next login.
func Install(ctx context.Context, run Runner) error {
	bus, err := portal.Connect()
	if err != nil {
		return err
	}
	defer bus.Close()
	var version string
	var major int
	err = bus.Object(shellName, shellPath).StoreProperty(shellName+".ShellVersion", &version)
	if err == nil {
		_, err = fmt.Sscanf(version, "%d", &major)
	}
	if err != nil {
		return fmt.Errorf("GNOME's shell does not say its version: %w", err)
	}
	if err := write(folder(), major); err != nil {
		return err
	}
	return switchOn(ctx, run)
}

// switchOn enables the extension, and reports a setting that would keep it off and is not reins's to change.
func switchOn(ctx context.Context, run Runner) error {
	const schema = "org.gnome.shell"
	setListed := func(key string, wanted bool) error {
		value, err := run(ctx, "gsettings", "get", schema, key)
		const own = "'" + uuid + "'"
		names := quoted.FindAllString(value, -1)
		if err != nil || slices.Contains(names, own) == wanted {
			return err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == own })
		if wanted {
			names = append(names, own)
		}
		_, err = run(ctx, "gsettings", "set", schema, key, "["+strings.Join(names, ", ")+"]")
		return err
	}
	if err := errors.Join(setListed("enabled-extensions", true), setListed("disabled-extensions", false)); err != nil {
		return err
	}
	is := func(key, value string) bool {
		got, _ := run(ctx, "gsettings", "get", schema, key) // an older shell lacks the key, and so the rule
		return strings.TrimSpace(got) == value
	}
	switch {
	case is("allow-extension-installation", "false"):
		return errors.New("this GNOME is set to load no extension of a user's (allow-extension-installation): ask its administrator, or use `--desktop private`")
	case is("disable-user-extensions", "true"):
		return errors.New("GNOME has all your extensions switched off, as it does after a crash: run `gsettings set " + schema + " disable-user-extensions false`, then " + NewLogin)
	}
	return nil
}

// quoted matches a string in a list that gsettings prints.
var quoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// write puts the extension into a folder. The shell's version decides only whether it is a script or a module.
func write(dir string, major int) error {
	// A shell loads only an extension that lists its version, and there is no wildcard. So the list
	// has every version that takes the same form, far ahead, and the extension says what a shell lacks.
	const firstWithModules, versionsAhead = 45, 50
	last := firstWithModules - 1
	code := "const { Clutter, Gio, GLib, Meta, Shell, St } = imports.gi;\nconst Main = imports.ui.main, Keyboards = imports.misc.keyboardManager;\n" +
		source + "function init() { return new Helper(); }\n"
	if major >= firstWithModules {
		last = major + versionsAhead
		code = "import * as Main from 'resource:///org/gnome/shell/ui/main.js';\nimport * as Keyboards from 'resource:///org/gnome/shell/misc/keyboardManager.js';\n" +
			"const { Clutter, Gio, GLib, Meta, Shell, St } = imports.gi;\n" + source + "export default Helper;\n"
	}
	var versions []string
	for version := major; version <= last; version++ {
		versions = append(versions, strconv.Itoa(version))
	}
	metadata, _ := json.Marshal(struct { // plain data cannot fail
		UUID        string   `json:"uuid"`
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Versions    []string `json:"shell-version"`
		Modes       []string `json:"session-modes"`
	}{uuid, "reins", "The ring and the stop chord of reins.", versions, []string{"user", "unlock-dialog"}})
	err := os.MkdirAll(dir, 0o700)
	for name, content := range map[string]string{"extension.js": strings.Replace(code, "REVISION", revision, 1), "metadata.json": string(metadata), "key": rand.Text()} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return err
}
