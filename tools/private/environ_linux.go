package private

import (
	"slices"
	"strings"
)

// sessionVariables would lead a program back to the person's session, or to one of their running programs.
var sessionVariables = strings.Fields(`
	WAYLAND_DISPLAY WAYLAND_SOCKET SWAYSOCK I3SOCK HYPRLAND_INSTANCE_SIGNATURE SESSION_MANAGER WINDOWID
	AT_SPI_BUS_ADDRESS DBUS_STARTER_ADDRESS DBUS_STARTER_BUS_TYPE GNOME_KEYRING_CONTROL
	GTK_IM_MODULE QT_IM_MODULE XMODIFIERS IBUS_ADDRESS
	XDG_CURRENT_DESKTOP XDG_SESSION_DESKTOP DESKTOP_SESSION GNOME_DESKTOP_SESSION_ID KDE_FULL_SESSION KDE_SESSION_VERSION
	GNOME_TERMINAL_SERVICE GNOME_TERMINAL_SCREEN KONSOLE_DBUS_SERVICE KITTY_LISTEN_ON ALACRITTY_SOCKET WEZTERM_UNIX_SOCKET
	TMUX TMUX_PANE STY NVIM EMACS_SOCKET_NAME VSCODE_IPC_HOOK VSCODE_IPC_HOOK_CLI
	CHROME_CONFIG_HOME CHROME_USER_DATA_DIR MOZ_ENABLE_WAYLAND XRE_PROFILE_LOCAL_PATH`)

func withoutSession(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(sessionVariables, name)
	})
}

// lookUp returns a variable's value, or "".
func lookUp(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
