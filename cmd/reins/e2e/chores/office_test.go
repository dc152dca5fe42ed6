//go:build chores

package chores

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
)

// usedLibreOffice is the profile of somebody who has seen the release notes, and has turned off the tip of the day.
const usedLibreOffice = `<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item></oor:items>`

// office is a person's desktop, with a session bus and a home folder, and a client that works it.
type office struct {
	*client
	folder
}

// folder is a screen's home folder.
type folder struct {
	test *testing.T
	home string
}

func homeOf(t *testing.T, screen *rig.Screen) folder {
	at := slices.IndexFunc(screen.Env, func(entry string) bool { return strings.HasPrefix(entry, "HOME=") })
	return folder{test: t, home: strings.TrimPrefix(screen.Env[at], "HOME=")}
}

func newOffice(t *testing.T, env ...string) office {
	screen := rig.NewScreen(t)
	screen.WithBus()
	o := office{client: &client{t: t, screen: screen}, folder: homeOf(t, screen)}
	o.write(".config/libreoffice/4/user/registrymodifications.xcu", usedLibreOffice)
	screen.Env = append(screen.Env, append(env, "SAL_USE_VCLPLUGIN=gtk3")...)

	bridge := exec.Command(rig.Binary, "mcp", "--allow", "input,screen,launch,read:"+o.home)
	bridge.Env = rig.NewHome(t, screen.Env, "clocks: {mcp_call: 5m}").Serve().Env
	session, err := sdk.NewClient(&sdk.Implementation{Name: "chores", Version: "1"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: bridge}, nil)
	rig.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	o.session = session
	occupyCores(t)
	return o
}

func (f folder) path(name string) string { return filepath.Join(f.home, name) }

// write puts a file into the home folder, and returns its path.
func (f folder) write(name, content string) string {
	rig.Must(f.test, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	rig.Must(f.test, os.WriteFile(f.path(name), []byte(content), 0o600))
	return f.path(name)
}
