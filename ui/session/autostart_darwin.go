package session

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"

	"reins/control/proc"
	"reins/control/userpath"
	"reins/store/config"
	"reins/tools/desktop/darwin"
)

func autostartPath() (string, error) {
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, "Library", "LaunchAgents", "reins.plist"), err
}

func autostartBundle() darwin.Bundle {
	return darwin.Bundle(userpath.Expand("~/Applications/reins.app"))
}

// autostartProgram puts a copy of reins into a bundle, and signs that, as macOS ties permissions to a signature.
func autostartProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	bundle := autostartBundle()
	if err := bundle.Write(self); err != nil {
		return "", err
	}
	if _, err := proc.Output(context.Background(), "/usr/bin/codesign", "--force", "--sign", "-", string(bundle)); err != nil {
		return "", fmt.Errorf("sign %s: %w", bundle, err)
	}
	return bundle.Program(), nil
}

func removeAutostartProgram() error { return autostartBundle().Remove() }

func autostartFile(home config.Home, self string) []byte {
	return fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>reins</string>
<key>ProgramArguments</key><array><string>%s</string><string>serve</string></array>
<key>EnvironmentVariables</key><dict><key>REINS_HOME</key><string>%s</string></dict>
<key>RunAtLoad</key><true/>
<key>AssociatedBundleIdentifiers</key><string>%s</string>
<key>LimitLoadToSessionType</key><string>Aqua</string>
<key>ProcessType</key><string>Interactive</string>
</dict></plist>
`, html.EscapeString(self), html.EscapeString(string(home)), darwin.BundleID)
}
