package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// loggedIn is one login: a screen with a bus of its own.
type loggedIn struct {
	*rig.Screen
	bus *dbus.Conn
}

func logIn(t *testing.T) loggedIn {
	screen := rig.NewScreen(t)
	return loggedIn{screen, screen.WithBus()}
}

func (l loggedIn) logOut() {
	l.Server.End()
	l.Bus.End()
}

// typedOn starts a command of the home's in another environment than its daemon's.
func typedOn(t *testing.T, env []string, r *rig.Reins, args ...string) *rig.Process {
	return rig.Command(t, append(slices.Clone(env), "REINS_HOME="+string(r.Home)), rig.Binary, args...).Begin()
}

func runOn(t *testing.T, env []string, r *rig.Reins, steps ...string) *rig.Process {
	return typedOn(t, env, r, "run", "--allow", "input,shell", "--script", rig.WriteFile(t, "steps.yaml", rig.ScriptText(steps...)))
}

// valueIn returns a variable's value in an environment.
func valueIn(env []string, name string) (value string) {
	for _, entry := range env {
		if rest, found := strings.CutPrefix(entry, name+"="); found {
			value = rest
		}
	}
	return value
}

// approveUntil is Eventually for a task that has to ask, as it comes soon after a stop.
func approveUntil(t *testing.T, r *rig.Reins, what string, done func() bool) {
	t.Helper()
	rig.Eventually(t, what, func() bool {
		for _, request := range r.Approvals() {
			r.Answer(request, hitl.Task)
		}
		return done()
	})
}

// isFollowed checks that every part of the daemon has come to a login. It ends with a stop.
func (l loggedIn) isFollowed(t *testing.T, r *rig.Reins) {
	t.Helper()
	form, said := l.Form("gtk"), rig.WriteFile(t, "said", "")
	r.Complete(`wait: {for: {role: button, name: Send}}`, clickField("Name"), rig.Type("here"), clickSend)
	rig.Equal(t, "what the form got", form.Sent(1).Name, "here")
	tell := r.Submit(agent.Request{Script: rig.Steps(t, `shell: {command: "echo $DISPLAY $DBUS_SESSION_BUS_ADDRESS > '`+said+`'"}`), Allow: []string{"shell"}})
	approveUntil(t, r, "the command's end", func() bool { return !r.Task(tell).Status.Live() })
	r.Ended(tell, "completed")
	rig.Equal(t, "a command's session", rig.MustRead(t, said), l.Address.Display+" "+valueIn(l.Env, "DBUS_SESSION_BUS_ADDRESS")+"\n")

	menu := trayMenu{t, l.bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", r.Info.PID), "/StatusNotifierItem/menu")}
	menu.await("(No task is running)||(Pause)|(Resume)|Stop all||Open dashboard|Record a chore|Quit")
	id := r.Script(`key: {keys: shift, hold_ms: 600000}`)
	approveUntil(t, r, "the key", func() bool { return len(l.Held()) == 1 })
	rig.Must(t, l.bus.Emit("/org/freedesktop/ScreenSaver", "org.freedesktop.ScreenSaver.ActiveChanged", true))
	r.Await(id, store.RunPaused)
	menu.await("Paused: ")
	menu.click("Stop all")
	r.Ended(id, userStop)
	stopsByChord(t, r, l.Screen, r.Unallowed(longWait))
}

func TestADaemonWithNoDesktopFollowsThePersonFromLoginToLogin(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	first, second := logIn(t), logIn(t)
	typedOn(t, first.Env, reins, "ls").Succeed()
	first.isFollowed(t, reins)

	first.logOut()
	rig.Eventually(t, "the daemon to miss its desktop", func() bool { return strings.Contains(reins.HTTP("GET", "/api/status", "").Body, "desktop_problem") })
	// This is what starts at login.
	refuses(t, typedOn(t, second.Env, reins, "serve"), 1, "already running")
	second.isFollowed(t, reins)
}

func TestANewLoginOnTheSameDisplayBringsItsBus(t *testing.T) {
	t.Parallel()
	screen := rig.NewAbsentScreen(t)
	screen.Restart()
	screen.WithBus()
	reins := screen.Serve()
	screen.Bus.End()
	screen.Restart()
	stopsByChord(t, reins, screen, reins.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, longWait)}))
	bus := screen.WithBus()
	typedOn(t, screen.Env, reins, "ls").Succeed()
	rig.AwaitName(t, bus, fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", reins.Info.PID))
}

func TestACommandOnAnotherDisplayNeitherMovesTheDaemonNorWorksItsDesktop(t *testing.T) {
	t.Parallel()
	d, other := newDesk(t), rig.NewScreen(t)
	otherWindow := other.Recorder()
	refuses(t, runOn(t, other.Env, d.Reins, clickSpot), 1, "on the display "+other.Address.Display, "reins works "+d.screen.Address.Display)
	refuses(t, runOn(t, append(rig.Environ(t), "DISPLAY=localhost:10.0"), d.Reins, clickSpot), 1, "on the display localhost:10.0")
	elsewhere := &rig.Reins{Env: append(slices.Clone(other.Env), "REINS_HOME="+string(d.Home))}
	rig.Contains(t, overStdio(t, elsewhere, "--allow", "input").call("click", mcpClick), "error: ", "reins works "+d.screen.Address.Display)
	runOn(t, other.Env, d.Reins, `shell: {command: "true"}`).Succeed()
	d.window.Flush()
	otherWindow.Flush()
	rig.Equal(t, "clicks", len(d.window.Clicks())+len(otherWindow.Clicks()), 0)

	// No display, one that has ended (as in an old tmux), and another name for the daemon's own.
	for _, display := range []string{"", rig.NewAbsentScreen(t).Address.Display, d.screen.Address.Display + ".0"} {
		runOn(t, append(rig.Environ(t), "DISPLAY="+display), d.Reins, clickSpot).Succeed()
	}
	d.window.Flush()
	rig.Equal(t, "clicks", len(d.window.Clicks()), 3)
	stopsWaiting(t, d, d.person.Chord)
}

func TestADaemonWithNoDesktopTakesNoneThatIsNotThePersons(t *testing.T) {
	t.Parallel()
	reins, screen := rig.NewHome(t, rig.Environ(t), "").Serve(), rig.NewScreen(t)
	inner := rig.WriteFile(t, "look.yaml", rig.ScriptText("screenshot"))
	fromPrivate := rig.Steps(t, fmt.Sprintf(`shell: {command: "'%s' run --script '%s' 2>&1", may_exit: 1}`, rig.Binary, inner))
	id := reins.Submit(agent.Request{Desktop: "private", Script: fromPrivate, Allow: []string{"shell"}})
	rig.Contains(t, reins.Ended(id, "completed").Steps[0].Output, "there is no display")

	refuses(t, runOn(t, append(rig.Environ(t), "DISPLAY=localhost:10.0"), reins, "screenshot"), 1, "there is no display")
	offer := fmt.Sprintf(`{"user":%d,"session":{"DISPLAY":%q,"XAUTHORITY":%q}}`, syscall.Getuid()+1, screen.Address.Display, screen.Address.Authority)
	rig.Equal(t, "another user's offer", reins.HTTP("POST", "/api/session", offer).Status, 200)
	refuses(t, runOn(t, reins.Env, reins, "screenshot"), 1, "there is no display")
}

// underClient starts `reins mcp` as Codex does: its parent has env, and passes on only the variables in kept.
func underClient(t *testing.T, env []string, kept ...string) mcpClient {
	// The "exit" keeps the shell from replacing itself.
	client := exec.Command("sh", slices.Concat([]string{"-c", `env -i "$@"; exit`, "sh"}, kept, []string{rig.Binary, "mcp", "--allow", "input"})...)
	client.Env = env
	return mcpClient{connectMCP(t, &sdk.CommandTransport{Command: client}), t, client}
}

func TestReinsMCPFindsTheSessionAndTheHomeThatItsClientLeftOut(t *testing.T) {
	t.Parallel()
	session := logIn(t)
	reins := rig.NewHome(t, session.Env, "")
	kept := []string{"PATH=" + valueIn(reins.Env, "PATH"), "OLLAMA_HOST=" + valueIn(reins.Env, "OLLAMA_HOST"), "DBUS_SYSTEM_BUS_ADDRESS=disabled:"}

	apart := rig.NewHome(t, nil, "")
	told := underClient(t, reins.Env, slices.Concat(kept, apart.Env, []string{"HOME=" + rig.ShortTempDir(t)})...).call("screenshot", `{}`)
	rig.Contains(t, told, "error: ", "there is no display")

	form := session.Form("gtk")
	client := underClient(t, reins.Env, append(kept, "HOME="+valueIn(reins.Env, "HOME"))...)
	rig.Contains(t, client.call("wait", `{"for":{"role":"button","name":"Send"}}`), seen)
	rig.Contains(t, client.call("click", `{"element":{"role":"button","name":"Send"}}`), seen)
	form.Sent(1)
	_, running := reins.Home.DaemonPID()
	rig.Equal(t, "the daemon is that of the client's REINS_HOME", running, true)
	holding := client.begin(t.Context(), "key", mcpHold)
	rig.Eventually(t, "the key", func() bool { return len(session.Held()) == 1 })
	session.Person().Chord()
	rig.Contains(t, <-holding, "ask your user")
}

// userManager stands in for the user's systemd, and returns a way to set its environment.
func userManager(t *testing.T, bus *dbus.Conn) (set func(environ []string)) {
	const manager = "org.freedesktop.systemd1.Manager"
	properties, err := prop.Export(bus, "/org/freedesktop/systemd1", prop.Map{manager: {"Environment": {Value: []string{}}}})
	rig.Must(t, err)
	_, err = bus.RequestName("org.freedesktop.systemd1", 0)
	rig.Must(t, err)
	return func(environ []string) { properties.SetMust(manager, "Environment", environ) }
}

func TestARunFromCronFindsTheDesktopThatTheUsersSystemdKnows(t *testing.T) {
	t.Parallel()
	session := logIn(t)
	window, setManaged := session.Recorder(), userManager(t, session.bus)
	apart := append(rig.Environ(t), "DBUS_SESSION_BUS_ADDRESS="+valueIn(session.Env, "DBUS_SESSION_BUS_ADDRESS"))
	cron := append(slices.Clone(apart), "HOME="+valueIn(session.Env, "HOME"))

	beforeLogin := rig.NewHome(t, cron, "").Serve()
	refuses(t, runOn(t, cron, beforeLogin, clickSpot), 1, "there is no display")
	setManaged(session.Env)
	rig.Eventually(t, "the daemon to find the login", func() bool {
		return !strings.Contains(beforeLogin.HTTP("GET", "/api/status", "").Body, "desktop_problem")
	})
	stopsByChord(t, beforeLogin, session.Screen, beforeLogin.Unallowed(longWait))
	beforeLogin.Daemon.End()

	for _, env := range [][]string{apart, append(slices.Clone(cron), "DISPLAY=")} {
		refuses(t, runOn(t, env, rig.NewHome(t, env, ""), clickSpot), 1, "there is no display")
	}
	runOn(t, cron, rig.NewHome(t, cron, ""), clickSpot).Succeed()
	window.Flush()
	rig.Equal(t, "clicks", len(window.Clicks()), 1)
}
