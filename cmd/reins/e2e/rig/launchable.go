package rig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// Launch is the step that starts a command.
func Launch(command ...string) string {
	args, _ := json.Marshal(map[string]any{"command": command[0], "args": command[1:]}) // strings always encode
	return "launch: " + string(args)
}

// BrowserCommand is the command that opens a page in chromium or firefox, with a profile that reaches only the loopback address.
func BrowserCommand(t testing.TB, browser, url string) []string {
	if browser == "firefox" {
		return firefoxCommand(t, url)
	}
	return chromiumCommand(t, url)
}

// OfficeCommand is the command that opens a new document in a program of LibreOffice, with its splash and a new profile.
func OfficeCommand(t testing.TB, program string) []string {
	profile := ShortTempDir(t)
	Must(t, os.Mkdir(filepath.Join(profile, "user"), 0o700))
	Must(t, os.WriteFile(filepath.Join(profile, "user", "registrymodifications.xcu"), []byte(noTips), 0o600))
	return []string{"env", "SAL_USE_VCLPLUGIN=gtk3", program, "--norestore", "-env:UserInstallation=file://" + profile}
}
