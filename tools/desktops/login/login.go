// Package login describes a person's login session on Linux by the environment
// variables that lead to it, so that one process can hand it to another.
package login

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// PrivateVariable is set for the programs on a private desktop.
const PrivateVariable = "REINS_PRIVATE_DESKTOP"

// BusVariable holds the address of the session's D-Bus.
const BusVariable = "DBUS_SESSION_BUS_ADDRESS"

var (
	// sessionVariables hold for one login only, so those of two logins are never mixed.
	sessionVariables = strings.Fields(`
		DISPLAY XAUTHORITY WAYLAND_DISPLAY SWAYSOCK I3SOCK DBUS_SESSION_BUS_ADDRESS AT_SPI_BUS_ADDRESS SESSION_MANAGER ICEAUTHORITY
		XDG_RUNTIME_DIR XDG_SESSION_ID XDG_SESSION_TYPE XDG_SESSION_DESKTOP XDG_CURRENT_DESKTOP XDG_SEAT XDG_MENU_PREFIX
		DESKTOP_SESSION GNOME_DESKTOP_SESSION_ID KDE_FULL_SESSION KDE_SESSION_VERSION
		GDK_BACKEND GTK_MODULES GTK_IM_MODULE QT_IM_MODULE XMODIFIERS QT_QPA_PLATFORM QT_QPA_PLATFORMTHEME QT_ACCESSIBILITY MOZ_ENABLE_WAYLAND`)
	// settingVariables are the person's language and folders. A process keeps those that it has.
	settingVariables = strings.Fields(`
		LANG LANGUAGE LC_ALL LC_CTYPE XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS XDG_CACHE_HOME XDG_STATE_HOME`)
)

// Session is the variables of a login session, by name. It never holds a key or a password.
type Session map[string]string

// Current returns the session of this process.
func Current() Session { return Of(os.Environ()) }

// Of picks the session out of an environment.
func Of(environ []string) Session {
	return pick(environ, slices.Concat(sessionVariables, settingVariables, []string{"PATH", PrivateVariable}))
}

func pick(environ, names []string) map[string]string {
	picked := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(names, name) {
			picked[name] = value
		}
	}
	return picked
}

// NamesDisplay reports whether the session says which display to use. An empty value says to use none.
func (s Session) NamesDisplay() bool {
	_, x11 := s["DISPLAY"]
	_, wayland := s["WAYLAND_DISPLAY"]
	return x11 || wayland
}

// HasBus reports whether the session names a D-Bus.
func (s Session) HasBus() bool {
	return s[BusVariable] != "" && !strings.HasPrefix(s[BusVariable], "disabled:")
}

// SameLogin reports whether two sessions differ in no more than the person's settings.
func (s Session) SameLogin(other Session) bool {
	return !slices.ContainsFunc(sessionVariables, func(name string) bool { return s[name] != other[name] })
}

// IsPrivate reports whether the session is one of our private desktops.
func (s Session) IsPrivate() bool { return s[PrivateVariable] != "" }

// Enter makes s the session of this process. It changes the process's own environment,
// as that is where the libraries for the tray, the keyring and the portal look.
func (s Session) Enter() {
	for _, name := range sessionVariables {
		if value, set := s[name]; set {
			setenv(name, value)
		} else {
			_ = os.Unsetenv(name) // fails only for a malformed name
		}
	}
	for _, name := range settingVariables {
		if os.Getenv(name) == "" && s[name] != "" {
			setenv(name, s[name])
		}
	}
	// cron's PATH lacks the folders of the person's applications, such as /snap/bin.
	path := filepath.SplitList(os.Getenv("PATH"))
	for _, dir := range filepath.SplitList(s["PATH"]) {
		if filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	setenv("PATH", strings.Join(path, string(filepath.ListSeparator)))
}

// setenv drops a value that holds a NUL, which no environment can have held.
func setenv(name, value string) { _ = os.Setenv(name, value) }
