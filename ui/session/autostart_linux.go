package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reins/store/config"
)

func autostartPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "autostart", "reins.desktop"), err
}

func autostartProgram() (string, error) { return os.Executable() }

func removeAutostartProgram() error { return nil }

func autostartFile(home config.Home, self string) []byte {
	return fmt.Appendf(nil, "[Desktop Entry]\nType=Application\nName=reins\nComment=The tray icon and the stop chord\nExec=env %s %s serve\nTerminal=false\n",
		execWord("REINS_HOME="+string(home)), execWord(self))
}

// execWord quotes an argument, and then escapes it again as a desktop entry's string.
func execWord(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`, "\n", `\n`).Replace(word) + `"`
}
