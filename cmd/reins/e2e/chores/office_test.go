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

// usedLibreOffice is the profile of somebody who has turned off the tip of the day.
const usedLibreOffice = `<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item></oor:items>`

// office is a person's desktop, with a session bus and a home folder, and a client that works it.
type office struct {
	*client
	screen *rig.Screen
	home   string
}

func newOffice(t *testing.T, env ...string) office {
	screen := rig.NewScreen(t)
	screen.WithBus()
	at := slices.IndexFunc(screen.Env, func(entry string) bool { return strings.HasPrefix(entry, "HOME=") })
	o := office{screen: screen, home: strings.TrimPrefix(screen.Env[at], "HOME=")}
	o.client = &client{t: t, screen: screen}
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

func (o office) path(name string) string { return filepath.Join(o.home, name) }

// write puts a file into the home folder, and returns its path.
func (o office) write(name, content string) string {
	rig.Must(o.t, os.MkdirAll(filepath.Dir(o.path(name)), 0o700))
	rig.Must(o.t, os.WriteFile(o.path(name), []byte(content), 0o600))
	return o.path(name)
}
