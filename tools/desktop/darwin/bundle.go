//go:build unix

package darwin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// BundleID is the name under which macOS keeps reins's permissions.
const BundleID = "local.reins"

const bundleInfo = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>CFBundleIdentifier</key><string>` + BundleID + `</string>
<key>CFBundleName</key><string>reins</string>
<key>CFBundleExecutable</key><string>reins</string>
<key>CFBundlePackageType</key><string>APPL</string>
<key>LSUIElement</key><true/>
</dict></plist>
`

// Bundle is the path of an application's folder. A program that launchd starts has no terminal whose
// permissions it could use, and System Settings offers Screen Recording only to a bundle.
type Bundle string

// Program returns the path of the copy of reins in it.
func (b Bundle) Program() string { return filepath.Join(string(b), "Contents", "MacOS", "reins") }

func (b Bundle) info() string { return filepath.Join(string(b), "Contents", "Info.plist") }

// Write makes it afresh, around a copy of program: macOS would follow a link, and see the bare program.
func (b Bundle) Write(program string) error {
	content, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	// A signed program that is overwritten in place is killed at its next start.
	if err := b.Remove(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(b.Program()), 0o700); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(b.info(), []byte(bundleInfo), 0o600), os.WriteFile(b.Program(), content, 0o700))
}

// Remove refuses a folder that Write did not make.
func (b Bundle) Remove() error {
	if _, err := os.Lstat(string(b)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if info, _ := os.ReadFile(b.info()); !strings.Contains(string(info), ">"+BundleID+"<") {
		return fmt.Errorf("%s is some other application: move it away", b)
	}
	return os.RemoveAll(string(b))
}
