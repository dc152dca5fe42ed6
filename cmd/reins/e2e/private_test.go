package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/tools/desktop/x11"
	"reins/ui/demo"
)

func TestDemo(t *testing.T) {
	for _, desktop := range []string{"private", "main"} {
		t.Run(desktop, func(t *testing.T) {
			t.Parallel()
			env := rig.Environ(t)
			if desktop == "main" {
				env = rig.NewScreen(t).Env
			}
			reins := rig.NewHome(t, env, "")
			said := reins.CLI("demo").Succeed()
			found := regexp.MustCompile(`saved in (.*)\nDashboard: http://127\.0\.0\.1:\d+/login`).FindStringSubmatch(said)
			if found == nil {
				t.Fatalf("the demo said: %s", said)
			}
			rig.Equal(t, "the note", rig.ReadFile(found[1]), demo.Text)
			rig.Contains(t, reins.CLI("show").Succeed(), "on the "+desktop+" desktop", "Click")
		})
	}
}

// dumpEnv is a step that writes a launched program's environment to a file.
func dumpEnv(file string) string {
	return fmt.Sprintf(`launch: {command: sh, args: [-c, 'env > "$0.tmp"; mv "$0.tmp" "$0"', %q]}`, file)
}

func TestPrivateDesktopsRunSideBySideAndLeaveNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ids, displays := []string{d.Script(longWait)}, map[string]bool{d.screen.Address.Display: true}
	for range 2 {
		envFile, typed := rig.WriteFile(t, "env", ""), rig.WriteFile(t, "typed", "")
		ids = append(ids, d.Submit(agent.Request{Desktop: "private", Allow: []string{"input", "launch"}, Script: rig.Steps(t, dumpEnv(envFile),
			fmt.Sprintf(`launch: {command: xterm, args: [-T, Sink, -e, sh, -c, 'cat > "$0"', %q]}`, typed),
			"wait: {for: {window: Sink}}", "click: {window: Sink}", rig.Type("über\n"), longWait)}))
		rig.Eventually(t, "the text", func() bool { return rig.ReadFile(typed) == "über\n" })

		display := regexp.MustCompile(`(?m)^DISPLAY=(.*)`).FindStringSubmatch(rig.ReadFile(envFile))[1]
		displays[display] = true
		if conn, err := x11.Dial(x11.Address{Display: display}, func([]byte) {}); err == nil {
			conn.Close()
			t.Error("the private desktop let a client in without its cookie")
		}
	}
	rig.Equal(t, "displays", len(displays), 3)
	rig.Equal(t, "input on the person's desktop", len(d.window.Got(xproto.KeyPress, xproto.ButtonPress, xproto.MotionNotify)), 0)

	d.person.Chord()
	for _, id := range ids {
		d.Ended(id, userStop)
	}
	rig.Eventually(t, "their programs and files to go", func() bool {
		left, _ := os.ReadDir(d.Home.Path("desktops"))
		return len(left) == 0 && slices.Equal(rig.Marked("REINS_HOME="+string(d.Home)), []string{"reins", "reins"})
	})
}

func TestPrivateDesktopsPastTheLimitAreQueued(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "private: {max: 1, width: 640, height: 480}").Serve()
	first := reins.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, longWait)})
	second := reins.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, "screenshot:")})
	reins.Await(first, store.StepStarted)
	rig.Equal(t, "status", reins.Task(second).Status, store.Queued)
	reins.CLI("stop", first).Succeed()
	rig.Equal(t, "its width", reins.Ended(second, "completed").Steps[0].Screenshot.Width, 640)
}

func TestSecretsReachNoChildLogOrModel(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	d.Env = append(d.Env, "COPY="+modeltest.Key, "HARMLESS=yes")
	model := modeltest.Start(t, reply{Calls: []call{{Name: "windows", Input: `{}`, Function: true}}}, reply{Text: "Seen."})
	d.WithModel(model).Serve()
	d.screen.RecorderWith(rig.RecorderOptions{Title: "key " + modeltest.Key + " token " + d.Info.Token, Bounds: d.window.Bounds})
	envFile := rig.WriteFile(t, "env", "")
	d.Complete(dumpEnv(envFile), rig.Type(modeltest.Key))
	d.Ended(d.Goal("My key is "+modeltest.Key), "completed")
	rig.Eventually(t, "the child", func() bool { return strings.Contains(rig.ReadFile(envFile), "HARMLESS=yes") })
	rig.Contains(t, model.Requests()[1].Last()[0].Content[0].Text, "key [secret] token [secret]")
	for _, file := range []string{envFile, d.Home.Path("reins.db"), d.Home.Path("reins.db-wal")} {
		if text := rig.ReadFile(file); text == "" || strings.Contains(text, modeltest.Key) || strings.Contains(text, d.Info.Token) {
			t.Errorf("%s is missing, or holds a secret", file)
		}
	}
	for name, want := range map[string]os.FileMode{"": 0o700, "daemon.json": 0o600, "reins.db": 0o600, "reins.db-wal": 0o600} {
		info, err := os.Stat(d.Home.Path(name))
		rig.Must(t, err)
		rig.Equal(t, "the mode of "+name, info.Mode().Perm(), want)
	}
}

func TestAProgramThatHidesEndsWithItsPrivateDesktop(t *testing.T) {
	t.Parallel()
	reins, marker := rig.NewHome(t, rig.Environ(t), "").Serve(), "HIDDEN="+rand.Text()
	hide := fmt.Sprintf(`launch: {command: env, args: [-i, %s, setsid, --fork, sleep, "60"]}`, marker)
	id := reins.Submit(agent.Request{Script: rig.Steps(t, hide, longWait), Desktop: "private", Allow: []string{"launch"}})
	rig.Eventually(t, "the program", func() bool { return slices.Equal(rig.Marked(marker), []string{"sleep"}) })
	reins.StopAll()
	reins.Ended(id, userStop)
	rig.Eventually(t, "the program's end", func() bool { return len(rig.Marked(marker)) == 0 })
}
