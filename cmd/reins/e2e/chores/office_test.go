//go:build chores

package chores

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// usedLibreOffice is the profile of somebody who has seen the release notes, and has turned off the tip of the day.
const usedLibreOffice = `<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item></oor:items>`

// office is a person's desktop, with a session bus, a home folder and a chore to do.
type office struct {
	screen *rig.Screen
	folder
	chore
}

// folder is a screen's home folder.
type folder struct {
	test testing.TB
	home string
}

func homeOf(t testing.TB, screen *rig.Screen) folder {
	at := slices.IndexFunc(screen.Env, func(entry string) bool { return strings.HasPrefix(entry, "HOME=") })
	return folder{test: t, home: strings.TrimPrefix(screen.Env[at], "HOME=")}
}

func newOffice(t testing.TB, prepare func(folder) chore) office {
	screen := rig.NewScreen(t)
	screen.WithAccessibility()
	home := homeOf(t, screen)
	home.write(".config/libreoffice/4/user/registrymodifications.xcu", usedLibreOffice)
	o := office{screen: screen, folder: home, chore: prepare(home)}
	screen.Env = slices.Concat(screen.Env, o.env, []string{"SAL_USE_VCLPLUGIN=gtk3"})
	return o
}

// reins starts a daemon on the desktop, and connects a client to it.
func (o office) reins() *client {
	bridge := exec.Command(rig.Binary, "mcp", "--allow", "input,screen,launch,read:"+o.home)
	bridge.Env = rig.NewHome(o.test, o.screen.Env, "clocks: {mcp_call: 5m}").Serve().Env
	return connect(o.test, bridge)
}

func (f folder) path(name string) string { return filepath.Join(f.home, name) }

// write puts a file into the home folder, and returns its path.
func (f folder) write(name, content string) string {
	rig.Must(f.test, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	rig.Must(f.test, os.WriteFile(f.path(name), []byte(content), 0o600))
	return f.path(name)
}
