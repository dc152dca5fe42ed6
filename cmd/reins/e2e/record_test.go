package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/record"
	"reins/cmd/reins/e2e/rig"
	"reins/tools/desktop"
	"reins/tools/desktop/atspi"
	"reins/ui/wire"
)

// recording is a `reins record` whose standard input is a pipe.
type recording struct {
	*rig.Process
	file  string
	input io.Writer
}

func (d desk) record(t testing.TB, flags ...string) recording {
	t.Helper()
	r := recording{file: filepath.Join(t.TempDir(), "chore.yaml")}
	r.Process = rig.Command(t, d.Env, rig.Binary, append([]string{"record", "-o", r.file}, flags...)...)
	var err error
	r.input, err = r.StdinPipe()
	rig.Must(t, err)
	r.Begin()
	r.await(t, "Recording,")
	return r
}

func (r recording) await(t testing.TB, text string) {
	t.Helper()
	rig.Eventually(t, text, func() bool { return strings.Contains(r.Err.String(), text) || r.Exited() })
	rig.Contains(t, r.Err.String(), text)
}

// does has xdotool act as a person, who types at a person's pace and takes a moment before the next thing.
func (d desk) does(args ...string) {
	if args[0] == "type" {
		args = append([]string{"type", "--delay", "100"}, args[1:]...)
	}
	d.screen.Run("xdotool", args...)
	time.Sleep(300 * time.Millisecond)
}

func (d desk) clicksIn(window desktop.Window, x, y int) {
	at := window.Bounds.Min.Add(image.Pt(x, y))
	d.does("mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "1")
}

func (d desk) isMarked() bool {
	corner := d.screen.Pixel(image.Pt(1, 1))
	return corner.R > 0xd0 && corner.G < 0x30
}

func (d desk) recordingStatus(t *testing.T) record.Status {
	t.Helper()
	status, err := d.Client.Recording(t.Context())
	rig.Must(t, err)
	return status
}

// keptNowhere checks the daemon's output, every file of its home, and some more texts.
func (d desk) keptNowhere(t *testing.T, secret string, texts ...string) {
	t.Helper()
	texts = append(texts, d.Daemon.Out.String(), d.Daemon.Err.String())
	for _, content := range rig.MustReadAll(t, d.Home.Path("*.*")) {
		texts = append(texts, content)
	}
	for _, text := range texts {
		if strings.Contains(text, secret) {
			t.Errorf("%q was kept in %.2000q", secret, text)
		}
	}
}

func TestAFormIsRecordedReviewedAndRepeatedWithOtherValues(t *testing.T) {
	t.Parallel()
	d, form := formDesk(t, "gtk")
	r := d.record(t, "--param", "who=Ada")
	rig.Equal(t, "the mark shows", d.isMarked(), true)
	d.clicksIn(form.Window, 200, 130)
	d.does("type", "helo")
	d.does("key", "Left", "l", "End")
	d.clicksIn(form.Window, 100, 200)
	d.clicksIn(form.Window, 200, 32)
	d.does("type", "Adx")
	d.does("key", "BackSpace", "a", "Tab")
	d.does("type", "Tr0ub4dor")
	d.clicksIn(form.Window, 200, 236)
	rig.Equal(t, "what the person sent", form.Sent(1), rig.Filled{Name: "Ada", Password: "Tr0ub4dor", Notes: "hello", Agree: true})

	fmt.Fprintln(r.input)
	r.await(t, "[Y/n]")
	rig.Contains(t, r.Err.String(), `"hello"`, `"Ada", into the field "Name"`, "a password, which becomes a secret")
	rig.Missing(t, r.file)
	rig.Eventually(t, "the mark to go", func() bool { return !d.isMarked() })
	review := d.HTTP(http.MethodGet, "/api/recording", "").Body
	fmt.Fprint(r.input, "param 1 note\ny\n")
	r.Succeed()
	d.keptNowhere(t, "Tr0ub", rig.MustRead(t, r.file), r.Err.String(), review)

	form.End()
	form = d.screen.Form("gtk")
	d.screen.MoveWindow(form.Window, image.Pt(-400, 211))
	d.Env = append(d.Env, "REINS_SET_PASSWORD=An0ther")
	d.CLI("run", "--script", r.file, "--allow", "input", "--set", "who=Grace", "--set", "note=bye").Succeed()
	rig.Equal(t, "what the script sent", form.Sent(1), rig.Filled{Name: "Grace", Password: "An0ther", Notes: "bye", Agree: true})
}

func TestRecordedKeysMeanWhatTheyMeantInTheirLayout(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const acute, e, q, a, oUmlaut = "21", "26", "24", "38", "47"
	d.screen.Start("wish", rig.WriteFile(t, "blank", "wm title . Blank"))
	d.clicksIn(d.screen.AwaitWindow("Blank"), 20, 20)
	d.screen.Run("setxkbmap", "de")
	r := d.record(t)
	d.does("key", acute, e, "keydown", strconv.Itoa(rig.RightAlt), "key", q, "keyup", strconv.Itoa(rig.RightAlt))
	d.does("key", strconv.Itoa(rig.CapsLock), a, oUmlaut, strconv.Itoa(rig.CapsLock), a)
	d.screen.Run("xdotool", "type", "世界")
	d.screen.Run("setxkbmap", "us,ru")
	d.does("type", "Да")
	d.does("key", "ctrl+Cyrillic_yeru")
	// This window draws nothing, so the text is a secret until the person says otherwise.
	fmt.Fprint(r.input, "\nplain 1\ny\n")
	r.Succeed()
	rig.Contains(t, rig.MustRead(t, r.file), "é@AÖa世界Да", "keys: ctrl+s")
}

func TestATerminalIsLaunchedAndItsPasswordKeptOut(t *testing.T) {
	t.Parallel()
	d, folder := newDesk(t), t.TempDir()
	// The command runs in a terminal of its own, and the person finishes it there.
	file, saved := filepath.Join(folder, "chore.yaml"), filepath.Join(folder, "saved")
	own := rig.Command(t, d.Env, "xterm", "-T", "Own", "-geometry", "60x30+780+0", "-e", rig.Binary, "record", "-o", file).Begin()
	ownWindow := d.screen.AwaitWindow("Own")
	rig.Eventually(t, "the recording", func() bool { return d.recordingStatus(t).State == record.Recording })

	const asks = `read -p 'Name: ' name; stty -echo; printf "Code: "; read code; echo "$name/$code" > "$0"`
	d.screen.Start("xterm", "-T", "Asks", "-geometry", "60x10+0+100", "-e", "bash", "-c", asks, saved)
	d.clicksIn(d.screen.AwaitWindow("Asks"), 200, 100)
	d.does("type", "Ada Lovelace\n")
	d.does("type", "Tr0ub4dor\n")
	rig.Eventually(t, "the person's file", func() bool { return rig.ReadFile(saved) == "Ada Lovelace/Tr0ub4dor\n" })
	d.clicksIn(ownWindow, 200, 300)
	d.does("type", "done\n")
	rig.Eventually(t, "the review", func() bool { return d.recordingStatus(t).State == record.InReview })
	rig.Missing(t, file)
	// An Enter that comes before the question is no answer.
	rig.Eventually(t, "the person to save it", func() bool { d.does("key", "Return"); return own.Exited() })
	script := rig.MustRead(t, file)
	d.keptNowhere(t, "Tr0ub", script)
	rig.Equal(t, "it has work in the command's terminal", strings.Contains(script, "Own") || strings.Contains(script, "done"), false)

	rig.Must(t, os.Remove(saved))
	d.Env = append(d.Env, "REINS_SET_PASSWORD=An0ther")
	d.CLI("run", "--script", file, "--allow", "input,launch").Succeed()
	rig.Eventually(t, "the script's file", func() bool { return rig.ReadFile(saved) == "Ada Lovelace/An0ther\n" })
}

func TestNothingIsRecordedOutsideARecording(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ended := func(r recording, code int, reason string) {
		t.Helper()
		rig.Equal(t, "exit code", r.Code(), code)
		rig.Eventually(t, "the recording to end", func() bool { return d.recordingStatus(t).State == record.Ended && !d.isMarked() })
		rig.Contains(t, d.recordingStatus(t).Reason, reason)
		rig.Missing(t, r.file)
		rig.Equal(t, "asking for its script", d.HTTP(http.MethodPost, "/api/recording/script", "{}").Status, http.StatusConflict)
	}
	refused := func(code int, why string, args ...string) {
		t.Helper()
		command := d.CLI(append([]string{"record", "-o"}, args...)...)
		rig.Equal(t, "exit code", command.Code(), code)
		rig.Contains(t, command.Err.String(), why)
	}
	free := filepath.Join(t.TempDir(), "free.yaml")
	refused(2, "file exists", rig.WriteFile(t, "mine.yaml", "mine"))
	refused(2, "no such file", filepath.Join(free, "below"))

	// A task can start none, by a command or by the API.
	task := d.Script(longWait)
	refused(1, "a task cannot start a recording", free)
	d.Control(task, "stop")
	d.Ended(task, userStop)

	r := d.record(t)
	refused(1, "under way already", free)
	d.does("key", "F2")
	r.Signal(syscall.SIGKILL)
	ended(r, 137, "discarded")

	d.does("key", "F3")
	r = d.record(t)
	d.does("key", "F4")
	d.Complete("key: {keys: f6}")
	d.does("key", "F7")
	rig.Must(t, os.WriteFile(r.file, []byte("mine"), 0o600))
	locker := d.screen.Start("i3lock", "--nofork")
	rig.Equal(t, "exit code", r.Code(), 1)
	rig.Contains(t, r.Err.String(), "the screen was locked", "a task used the mouse or the keyboard", "was left alone")
	rig.Equal(t, "the file that was there", rig.MustRead(t, r.file), "mine")
	script := rig.MustRead(t, strings.Replace(r.file, ".yaml", "-2.yaml", 1))
	rig.Contains(t, script, "keys: f4", "keys: f7")
	rig.Equal(t, "keys in the script", strings.Count(script, "keys:"), 2)
	refused(1, "the screen was locked", free)
	locker.End()
	rig.Eventually(t, "the screen to be unlocked", func() bool { return d.recordingStatus(t).Problem == "" })

	r = d.record(t)
	d.does("type", "forgotten")
	d.person.Chord()
	ended(r, 130, "stopped by Ctrl+Alt+Esc")
	d.keptNowhere(t, "forgotten", r.Err.String())
}

func TestAPrivateDesktopIsRecordedWhileThePersonHasTakenItOver(t *testing.T) {
	t.Parallel()
	r := rig.NewHome(t, append(rig.Environ(t), atspi.Variables...), "").Serve()
	d, sent := desk{Reins: r}, filepath.Join(t.TempDir(), "sent")
	launch := rig.Launch(append([]string{"sh", "-c", `"$@" > "$0"`, sent}, rig.FormCommand(t, "gtk", nil)...)...)
	id := r.Submit(agent.Request{Desktop: "private", Allow: []string{"input", "launch"}, Script: rig.Steps(t, launch, "wait: {for: {role: button, name: Send}, ms: 60000}", longWait)})
	rig.Eventually(t, "the form", func() bool { return len(r.Task(id).Steps) == 3 })
	start := fmt.Sprintf(`{"task":%q}`, id)
	rig.Contains(t, r.HTTP(http.MethodPost, "/api/recording", start).Body, "pause the task")
	r.Control(id, "pause")
	rig.Contains(t, r.HTTP(http.MethodPost, "/api/recording", "{}").Body, "there is no desktop to record")
	rig.Equal(t, "starting", r.HTTP(http.MethodPost, "/api/recording", start).Status, http.StatusCreated)
	for _, gesture := range []string{`"text","text":"Zoë 世界"`, `"key","text":"tab"`, `"text","text":"Tr0ub4dor"`, `"key","text":"f5"`} {
		rig.Equal(t, "the gesture", r.HTTP(http.MethodPost, "/api/tasks/"+id+"/gestures", `[{"kind":`+gesture+`}]`).Status, http.StatusOK)
		time.Sleep(500 * time.Millisecond) // a person's pace
	}
	rig.Eventually(t, "the form to be sent", func() bool { return strings.Contains(rig.ReadFile(sent), "Tr0ub4dor") })
	r.Control(id, "resume")
	rig.Eventually(t, "the review", func() bool { return d.recordingStatus(t).State == record.InReview })
	rig.Contains(t, d.recordingStatus(t).Reason, "taken its desktop back")
	var recorded wire.RecordedScript
	rig.Must(t, json.Unmarshal([]byte(r.HTTP(http.MethodPost, "/api/recording/script", "{}").Body), &recorded))
	rig.Contains(t, recorded.Script, "Zoë 世界", "{{password}}", "keys: f5")
	d.keptNowhere(t, "Tr0ub", recorded.Script)
}

func TestTheTrayStartsAndFinishesARecordingAndIsNoStep(t *testing.T) {
	if rig.Raced {
		t.Skip("godbus has a data race when an icon changes while a panel fetches it")
	}
	t.Parallel()
	d := unservedDesk(t, "")
	bus := xfceHome(t, d.screen, "xfce4-panel", panelLayout)
	d.Reins = rig.NewHome(t, d.screen.Env, "")
	opened := fakeBrowser(t, d.Reins)
	d.Serve()
	d.screen.Start("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
	menu := trayMenu{t, bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", d.Info.PID), "/StatusNotifierItem/menu")}
	const items = "(No task is running)||(Pause)|(Resume)|Stop all||Open dashboard|"
	menu.await(items + "Record a chore")
	menu.click("Record a chore")
	menu.await(items + "Finish recording")
	rig.Eventually(t, "the red icon", func() bool { icon := d.screen.Pixel(trayIcon); return near(icon.R, 0xe0) && near(icon.G, 0x1b) })
	d.does("key", "F4")
	d.person.Click(trayIcon, 1)
	rig.Eventually(t, "the menu to open", func() bool { return menuIsOpen(t, d.screen) })
	for _, key := range []string{"Down", "Down", "Down", "Return"} {
		d.does("key", key)
	}
	rig.Eventually(t, "the review in the browser", func() bool { return strings.Contains(rig.ReadFile(opened), "#/scripts/recording") })
	steps := d.recordingStatus(t).Steps
	if len(steps) != 1 || !strings.HasPrefix(steps[0], "Press f4") {
		t.Errorf("got the steps %q", steps)
	}
}
