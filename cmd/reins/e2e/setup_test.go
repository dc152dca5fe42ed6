package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
)

func TestReinsAloneStartsTheDaemonAndOpensTheDashboard(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.NewScreen(t).Env, "")
	opened := fakeBrowser(t, reins)
	rig.Contains(t, reins.CLI().Succeed(), "Dashboard: http://127.0.0.1:")
	rig.Contains(t, rig.ReadFile(opened), "/login?code=")
	rig.Contains(t, rig.ReadFile(reins.Home.Path("daemon.log")), "There is no tray icon: there is no D-Bus session")
}

func TestLogin(t *testing.T) {
	for _, place := range []string{"file", "keyring"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			screen := rig.NewScreen(t)
			if place == "keyring" {
				bus := screen.WithBus()
				keyring := rig.Command(t, screen.Env, "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
				keyring.Stdin = strings.NewReader("password")
				keyring.Begin()
				rig.AwaitName(t, bus, "org.freedesktop.secrets")
			}
			reins := rig.NewHome(t, append(screen.Env, "ANTHROPIC_BASE_URL="+modeltest.Start(t, reply{Text: "Hello."}).URL), "").Serve()
			login, keyboard, shown := atTerminal(t, reins, "login")
			rig.Eventually(t, "the question", func() bool { return strings.Contains(shown.String(), "API key") && !echoes(t, keyboard) })
			_, err := keyboard.WriteString(modeltest.Key + "\n")
			rig.Must(t, err)
			login.Succeed()
			rig.Eventually(t, "the answer", func() bool { return strings.Contains(shown.String(), "key is in") })
			rig.Equal(t, "the key was shown", strings.Contains(shown.String(), modeltest.Key), false)

			file := reins.Home.Path("anthropic.key")
			info, err := os.Stat(file)
			rig.Must(t, err)
			rig.Equal(t, "the file's mode", info.Mode().Perm(), 0o600)
			rig.Equal(t, "the key is in the file", strings.Contains(rig.MustRead(t, file), modeltest.Key), place == "file")
			reins.Ended(reins.Submit(agent.Request{Goal: "Hello"}), "completed")
			rig.Contains(t, reins.CLI("doctor").Succeed(), "Anthropic (key in the "+place+")")

			rig.Contains(t, reins.CLI("logout").Succeed(), "removed from the "+place)
			refuses(t, reins.CLI("run", "Hello"), 1, "there is no API key")
			rig.Contains(t, reins.CLI("logout", "Anthropic").Succeed(), "keeps no key")
			// An empty file has reins look in the keyring, where nothing may be left.
			rig.Must(t, os.WriteFile(file, nil, 0o600))
			refuses(t, reins.CLI("run", "Hello"), 1, "the keyring did not give the key")
		})
	}
}

func TestAutostartEntryStartsTheDaemon(t *testing.T) {
	t.Parallel()
	settings := t.TempDir()
	reins := rig.NewHome(t, append(rig.Environ(t), "XDG_CONFIG_HOME="+settings), "")
	entry := filepath.Join(settings, "autostart", "reins.desktop")
	rig.Contains(t, reins.CLI("autostart").Succeed(), entry)
	rig.Command(t, rig.Environ(t), "gio", "launch", entry).Begin().Succeed()
	rig.Eventually(t, "the daemon", func() bool { _, running := reins.Home.DaemonPID(); return running })
	rig.Contains(t, reins.CLI("autostart", "off").Succeed(), "does not start")
	rig.Missing(t, entry)
}

func TestDoctorFreesTheChordFromXfce(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	xfceHome(t, screen, "xfce4-keyboard-shortcuts", `<channel name="xfce4-keyboard-shortcuts" version="1.0"><property name="commands" type="empty">
<property name="custom" type="empty"><property name="override" type="bool" value="true"/>
<property name="&lt;Primary&gt;&lt;Alt&gt;Escape" type="string" value="xkill"/></property></property></channel>`)
	xkill := rig.WriteFile(t, "xkill", "#!/bin/sh\necho ran > \"$0.ran\"\n")
	rig.Command(t, append(screen.Env, "PATH="+filepath.Dir(xkill)+":"+os.Getenv("PATH")), "xfsettingsd", "--sm-client-disable", "--disable-wm-check").Begin()
	person := screen.Person()
	rig.Eventually(t, "Xfce to own the chord", func() bool { person.Chord(); return rig.ReadFile(xkill+".ran") != "" })
	reins := rig.NewHome(t, screen.Env, "").Serve()
	rig.Eventually(t, "the greeting", func() bool { return strings.Contains(reins.Daemon.Err.String(), "another program also acts on it") })
	rig.Contains(t, reins.CLI("doctor").Succeed(), "warn  Ctrl+Alt+Esc: it stops reins, but it is also Xfce's xkill", "ok    your desktop", "warn  models")
	rig.Contains(t, reins.CLI("doctor", "--fix").Succeed(), "ok    Ctrl+Alt+Esc: armed, and no longer Xfce's xkill")
	status, err := reins.Client.Status(t.Context())
	rig.Must(t, err)
	rig.Equal(t, "the chord shown", status.Hotkey, "Ctrl+Alt+Esc")
}

func TestDoctorFailsWhereNoTaskCouldRun(t *testing.T) {
	t.Parallel()
	doctor := rig.NewHome(t, append(rig.Environ(t), "PATH=/nowhere"), "").CLI("doctor")
	rig.Equal(t, "exit code", doctor.Code(), 1)
	rig.Contains(t, doctor.Out.String(), "fail  your desktop", "apt install xvfb", "apt install mousepad")
}
