package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/godbus/dbus/v5"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

const (
	terminalQuestion = "Allow [o]nce, allow for this [t]ask, or [d]eny?"
	// timeToRead is how long a person looks before they answer. It leaves room for a busy daemon to have shown the request.
	timeToRead = 2 * hitl.TimeToSee
)

func shellStep(command string) string { return fmt.Sprintf("shell: {command: %+q}", command) }

// deskWithHome serves a desk whose user has a few files, and returns their home folder.
func deskWithHome(t *testing.T) (desk, string) {
	d, home := unservedDesk(t, ""), t.TempDir()
	for _, name := range []string{"todo.txt", ".ssh/id", "dotfiles/netrc"} {
		rig.Must(t, os.MkdirAll(filepath.Dir(home+"/"+name), 0o700))
		put(t, home+"/"+name, "text of "+name)
	}
	rig.Must(t, os.Symlink(".ssh", home+"/keys"))
	rig.Must(t, os.Symlink("dotfiles/netrc", home+"/.netrc"))
	rig.Must(t, os.Symlink(".config/autostart/new.desktop", home+"/dangling"))
	d.Env = append(d.Env, "HOME="+home)
	d.Serve()
	return d, home
}

func TestARequestAsksForTheLeast(t *testing.T) {
	t.Parallel()
	d, home := deskWithHome(t)
	id := d.Unallowed("read_file: {path: ~/todo.txt}", "read_file: {path: ~/todo.txt}", "write_file: {path: ~/todo.txt, content: done}",
		"edit_file: {path: ~/todo.txt, old: done, new: gone}", "write_file: {path: ~/new/a.txt, content: a}", "read_file: {path: ~/new/a.txt}", "read_file: {path: ~/.ssh/id}")
	for _, want := range []string{"read:~/todo.txt", "files:~/todo.txt", "files:~/new/a.txt", "read:~/.ssh/id"} {
		request := d.Asked(id)
		if got := strings.Replace(request.Scopes(), home, "~", 1); got != want {
			t.Fatalf("step %d asks for %s, want %s", request.Step, got, want)
		}
		d.Answer(request, hitl.Task)
	}
	d.Ended(id, "completed")
	rig.Equal(t, "the file", rig.ReadFile(home+"/todo.txt"), "gone")
}

func TestAGrantOfTheHomeLeavesItsHiddenEntriesOut(t *testing.T) {
	t.Parallel()
	d, home := deskWithHome(t)
	task := d.Ended(d.task(t, agent.Request{Allow: []string{"files:~"}, Knowledge: "~"}, "read_file: {path: \"~\"}", "retrieve: {query: text}"), "completed")
	hidden, _ := filepath.Glob(home + "/.*")
	rig.Equal(t, "the listing", task.Steps[0].Output, fmt.Sprintf("dangling\ndotfiles/\nkeys\ntodo.txt\n[Hidden entries left out: %d. Each needs consent of its own.]\n", len(hidden)))
	rig.Equal(t, "passages found", strings.Count(task.Steps[1].Output, "text of"), 1)
	for step, want := range map[string]string{
		"read_file: {path: ~/keys/id}":               "read:~/.ssh/id",
		"read_file: {path: ~/.netrc}":                "read:~/dotfiles/netrc",
		"write_file: {path: ~/dangling, content: x}": "files:~/.config/autostart/new.desktop",
	} {
		id := d.task(t, allowed("", "files:~", "files:/"), step)
		request := d.Asked(id)
		rig.Equal(t, step, strings.Replace(request.Scopes(), home, "~", 1), want)
		d.Answer(request, hitl.Once)
		d.Ended(id, "completed")
	}
	named := d.Ended(d.task(t, allowed("", "read:~", "read:~/.ssh"), "read_file: {path: ~/.ssh/id}", "read_file: {path: \"~\"}"), "completed")
	rig.Contains(t, named.Steps[1].Output, ".ssh/\n")
}

func TestOnceOnATableRunsOneStep(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	request := agent.Request{Dir: dir, Script: rig.Steps(t, `write_file: {path: "out/{{n}}.txt", content: "{{n}}"}`)}
	for n := range 22 {
		request.Rows = append(request.Rows, map[string]script.Text{"n": script.Text(fmt.Sprint(n))})
	}
	written := func() int { files, _ := os.ReadDir(dir + "/out"); return len(files) }
	id := d.Submit(request)
	first := d.Asked(id)
	rig.Contains(t, first.Action, "rows 1 to 22")
	rig.Equal(t, "too many files to list", first.Scopes(), "files:"+dir+"/out/0.txt and files:"+dir+"/out")
	d.Answer(first, hitl.Once)
	d.Answer(d.Asked(id), hitl.Once)
	third := d.Asked(id)
	rig.Equal(t, "files written", written(), 2)
	rig.Contains(t, third.Action, "rows 3 to 22")
	rig.Equal(t, "further files named", len(third.Also), 19)
	d.Answer(third, hitl.Task)
	d.Ended(id, "completed")
	rig.Equal(t, "files written", written(), 22)
	rig.Equal(t, "requests", len(d.Events(id, store.ApprovalRequested)), 3)
}

func TestRequestsAndReplaysShowAllOfWhatIsApproved(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	put(t, dir+"/a", "old")
	text := fmt.Sprintf("%+q", strings.Repeat("filler ", 400)+"r\u200bm\U000e0041\U000e0100\u3164 سلام END")
	const shown = `r\u200bm\U000e0041\U000e0100\u3164 سلام END`
	id := d.task(t, allowed(dir), "clipboard: {text: "+text+"}", "edit_file: {path: a, old: old, new: "+text+"}", "write_file: {path: a, content: "+text+"}",
		"launch: {command: 'true', args: ["+text+"]}", "shell: {command: 'true', env: {A: "+text+"}}", "shell: {command: "+strings.Replace(text, "filler", "true", 1)+"}", "type: {text: "+text+"}")
	for range 6 {
		request := d.Asked(id)
		rig.Contains(t, request.Action, shown)
		rig.Contains(t, d.CLI("approve", request.ID).Succeed(), shown)
	}
	rig.Contains(t, d.CLI("deny", d.Asked(id).ID).Succeed(), shown)
	d.Ended(id, "stopped/denied")
	rig.Equal(t, "whole steps in reins show", strings.Count(d.CLI("show", id).Succeed(), shown), 7)
	rig.Equal(t, "whole steps on the page", strings.Count(d.CLI("export", "--html", id).Succeed(), shown), 7)
}

func TestNoCommandCanPassForTheTerminalsQuestion(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const fake = "Task t1 asks for shell: Run: ls"
	for name, padding := range map[string]string{
		"line breaks": strings.Repeat("\n", 60), "comments": strings.Repeat("\n#", 60) + "\n", "spaces": strings.Repeat(" ", 4000), "dots": strings.Repeat(".", 4000),
	} {
		run, keyboard, shown := atTerminal(t, d.Reins, "run", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(shellStep("touch x #"+padding+fake+"\n"+terminalQuestion+"\n"))))
		rig.Must(t, pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 80}))
		rig.Eventually(t, "the question", func() bool { return strings.HasSuffix(shown.String(), "\n"+terminalQuestion+" ") })
		var rows []string
		for line := range strings.SplitSeq(shown.String(), "\r\n") {
			for row := range slices.Chunk([]rune(line), 80) {
				rows = append(rows, string(row))
			}
			if line == "" {
				rows = append(rows, "")
			}
		}
		onScreen := "\n" + strings.Join(rows[max(0, len(rows)-24):], "\n")
		if !strings.Contains(onScreen, "touch x") || strings.Contains(onScreen, "\n"+fake) || strings.Count(onScreen, "\n"+terminalQuestion) != 1 {
			t.Errorf("padded with %s, the screen shows:%s", name, onScreen)
		}
		fmt.Fprint(keyboard, "d\n")
		rig.Equal(t, "exit code", run.Code(), 130)
	}
}

func TestADoubledAnswerAtTheTerminalCountsOnce(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	run, keyboard, shown := atTerminal(t, d.Reins, "run", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(shellStep("true"), shellStep("touch "+dir+"/unseen"))))
	asked := func(times int) {
		rig.Eventually(t, "the question", func() bool { return run.Exited() || strings.Count(shown.String(), terminalQuestion) >= times })
	}
	asked(1)
	time.Sleep(timeToRead)
	fmt.Fprint(keyboard, "y\n")
	asked(2)
	fmt.Fprint(keyboard, "y\n")
	asked(3)
	rig.Contains(t, shown.String(), "does not count")
	fmt.Fprint(keyboard, "d\n")
	rig.Equal(t, "exit code", run.Code(), 130)
	if _, err := os.Stat(dir + "/unseen"); err == nil {
		t.Error("the second command ran")
	}
}

func TestANotificationAllowsOnlyWhatItHasShown(t *testing.T) {
	t.Parallel()
	d, dir := unservedDesk(t, ""), t.TempDir()
	bus := d.screen.WithBus()
	d.screen.Start("dunst", "-config", rig.WriteFile(t, "dunstrc", "[global]\nmouse_left_click = do_action, close_current\n[once]\ndefault_action_name = once\naction_name = once\n"))
	rig.AwaitName(t, bus, "org.freedesktop.Notifications")
	monitor, err := dbus.Connect(busAddress(d.screen.Env))
	rig.Must(t, err)
	t.Cleanup(func() { _ = monitor.Close() })
	rig.Must(t, monitor.BusObject().Call("org.freedesktop.DBus.Monitoring.BecomeMonitor", 0, []string{"member='Notify'"}, uint32(0)).Err)
	sent := make(chan *dbus.Message, 100)
	monitor.Eavesdrop(sent)
	// next waits for a notification to be on the screen, and returns its text and buttons.
	next := func() (notification string) {
		t.Helper()
		rig.Eventually(t, "a notification", func() bool {
			select {
			case message := <-sent:
				notification = fmt.Sprint(message.Body...)
			default:
			}
			count, err := bus.Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications").GetProperty("org.dunstproject.cmd0.displayedLength")
			return strings.Contains(notification, "Open dashboard") && err == nil && count.Value() == uint32(1)
		})
		return notification
	}
	d.Reins = rig.NewHome(t, d.screen.Env, "").Serve()
	button := image.Pt(1150, 70)

	id := d.task(t, allowed(dir), shellStep("true"), shellStep("touch second"), shellStep("touch x"+strings.Repeat("\n", 60)+"ls"))
	rig.Contains(t, next(), "Run: true", "Allow once")
	time.Sleep(timeToRead)
	d.person.Click(button, 1)
	rig.Contains(t, next(), "touch second")
	d.person.Click(button, 1)
	rig.Contains(t, next(), "touch second") // the click has closed it, so it comes again
	rig.Equal(t, "the step that waits", d.Asked(id).Step, 2)
	time.Sleep(timeToRead)
	d.person.Click(button, 1)
	if padded := next(); !strings.Contains(padded, "touch x") || strings.Contains(padded, "Allow") {
		t.Errorf("a command of many lines is shown as %q", padded)
	}
}

func busAddress(env []string) (address string) {
	for _, entry := range env {
		if value, found := strings.CutPrefix(entry, "DBUS_SESSION_BUS_ADDRESS="); found {
			address = value
		}
	}
	return address
}
