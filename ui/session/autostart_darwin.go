package session

import (
	"fmt"
	"html"
	"os"
	"path/filepath"

	"reins/store/config"
)

func autostartPath() (string, error) {
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, "Library", "LaunchAgents", "reins.plist"), err
}

func autostartFile(home config.Home, self string) []byte {
	return fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>reins</string>
<key>ProgramArguments</key><array><string>%s</string><string>serve</string></array>
<key>EnvironmentVariables</key><dict><key>REINS_HOME</key><string>%s</string></dict>
<key>RunAtLoad</key><true/>
</dict></plist>
`, html.EscapeString(self), html.EscapeString(string(home)))
}
