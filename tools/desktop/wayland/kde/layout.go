//go:build linux

package kde

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop/wayland/portal"
	"reins/tools/desktop/wayland/xkb"
)

// KWin takes a layout only from its settings. Those of the person are never written: a link among KDE's
// defaults overrides them. It points into the login's own folder, so after a power cut it leads nowhere.
const (
	settingsName = "kxkbrc"
	layoutsName  = "org.kde.KeyboardLayouts"
	// groupLine keeps, with the override, which layout the person had switched to.
	groupLine = "# group %d\n"
	// probeAsModifier has KWin tell the window of the modifiers again. A new keymap makes that forget CapsLock and NumLock.
	probeAsModifier = "modifier_map Mod3 { <I227> };"
)

func overridePath() string {
	dir, _ := os.UserConfigDir() // with none, KWin does not take the layout, and that is reported
	return filepath.Join(dir, "kdedefaults", settingsName)
}

func (d *Display) layoutIsOurs() bool {
	target, _ := os.Readlink(overridePath())
	return target == filepath.Join(d.folder, settingsName)
}

func layouts(bus *portal.Bus) dbus.BusObject { return bus.Object(kwinName, "/Layouts") }

func (d *Display) group() (number uint32) {
	_ = layouts(d.bus).Call(layoutsName+".getLayout", dbus.FlagNoAutoStart).Store(&number) // with one layout, KWin 5 has no such object
	return number
}

// putLayout lays reins's characters over the person's keymap, whose modifiers thus stay where their fingers know them.
func (d *Display) putLayout(layout *xkb.Layout, personLayout *xkb.Compiled, group uint32) (*xkb.Compiled, error) {
	symbols, settings, mark := filepath.Join(d.folder, "layout"), filepath.Join(d.folder, settingsName), "reins "+rand.Text()
	// XKB looks for a layout from its own folder on. It is listed twice, as with one layout KWin 5
	// drops the D-Bus object by which dropLayout switches back to the person's.
	name := strings.Repeat("../", 8) + symbols[1:]
	layout.Base = fmt.Sprintf("%s\nname[Group1]=%q;\n%s", personLayout.Symbols, mark, probeAsModifier)
	err := errors.Join(d.Sync(), d.loosen(),
		os.WriteFile(symbols, []byte(layout.Symbols()), 0o600),
		os.WriteFile(settings, fmt.Appendf(nil, groupLine+"[Layout]\nLayoutList[$i]=%[2]s,%[2]s\nVariantList[$i]=\nModel[$i]=pc105\nOptions[$i]=\nResetOldOptions[$i]=true\n", group, name), 0o600))
	if err == nil && !d.layoutIsOurs() {
		err = errors.Join(os.MkdirAll(filepath.Dir(overridePath()), 0o700), os.Symlink(settings, overridePath()))
	}
	if err == nil {
		err = errors.Join(reloadLayout(d.bus), d.ping())
	}
	if err != nil {
		return nil, fmt.Errorf("the keyboard layout lacks a character, and reins could not lend KWin its own: %w", err)
	}
	ownLayout, _, err := d.keyboard.read()
	if err == nil && !strings.Contains(ownLayout.Symbols, mark) {
		return nil, errors.New("the keyboard layout lacks a character, and KWin did not take reins's own: its layout may be fixed by the system")
	}
	if err == nil {
		err = d.probe()
	}
	return ownLayout, err
}

// dropLayout undoes putLayout, in this process or another. It does not wait for KWin.
func (d *Display) dropLayout(bus *portal.Bus) error {
	if !d.layoutIsOurs() {
		return nil
	}
	var group uint32
	settings, _ := os.ReadFile(overridePath())
	_, _ = fmt.Sscanf(string(settings), groupLine, &group) // after a logout there is none
	err := errors.Join(os.Remove(overridePath()), reloadLayout(bus))
	if group != 0 {
		layouts(bus).Go(layoutsName+".setLayout", dbus.FlagNoReplyExpected, nil, group)
	}
	return err
}

// reloadLayout says it in both ways, as later versions of KWin listen for the second.
func reloadLayout(bus *portal.Bus) error {
	return errors.Join(bus.Emit("/Layouts", "org.kde.keyboard.reloadConfig"),
		bus.Emit("/"+settingsName, "org.kde.kconfig.notify.ConfigChanged", map[string][][]byte{"Layout": {[]byte("LayoutList")}}))
}
