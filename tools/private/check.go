// Package private starts a desktop for one run alone: an X server that only
// its cookie opens, a window manager, a session bus, and folders for its
// applications' profiles.
package private

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
)

// packages names the Debian package of each program that a private desktop needs.
var packages = map[string]string{"Xvfb": "xvfb", "openbox": "openbox"}

// Check says what is missing for a private desktop, if anything.
func Check() error {
	if runtime.GOOS != "linux" {
		return errors.New("private desktops need Linux")
	}
	for _, program := range []string{"Xvfb", "openbox"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("a private desktop needs %s, which is not installed: on Debian or Ubuntu, run `sudo apt install %s`", program, packages[program])
		}
	}
	return nil
}
