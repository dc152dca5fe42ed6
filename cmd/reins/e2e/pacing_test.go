package e2e

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// maxAfterStop is how many presses may take effect after a stop.
const maxAfterStop = 16

// digits returns n characters in which no stretch repeats, and which no editor corrects.
func digits(n int) string {
	var text strings.Builder
	for i := 0; text.Len() < n; i++ {
		fmt.Fprint(&text, i, " ")
	}
	return text.String()[:n]
}

// terminalDesk runs a shell command in a terminal, and returns the file that is $OUT there. The command's process ID is in $OUT.pid.
func terminalDesk(t *testing.T, terminal, command string) (d desk, window *rig.Process, out string) {
	d, out = newDesk(t), rig.WriteFile(t, "out", "")
	d.screen.Env = append(slices.Clone(d.screen.Env), "OUT="+out)
	options := map[string][]string{"xterm": {"-T", "Sink", "-e"}, "xfce4-terminal": {"--disable-server", "-T", "Sink", "-x"}}[terminal]
	if terminal == "xfce4-terminal" {
		d.screen.WithBus()
	}
	window = d.screen.Start(terminal, append(options, "sh", "-c", `echo $$ > "$OUT.pid"; `+command)...)
	d.Complete("wait: {for: {window: Sink}, ms: 30000}", "focus: {title: Sink}")
	rig.Eventually(t, "the terminal's program", func() bool { return rig.ReadFile(out+".pid") != "" })
	return d, window, out
}

func awaitFile(t *testing.T, path, want string) {
	t.Helper()
	rig.Eventually(t, "the file's text", func() bool { return len(rig.ReadFile(path)) >= len(want) })
	rig.Equal(t, "the file", rig.ReadFile(path), want)
}

// Writer answers pings while it still has the keys before them to work through.
func TestStopLeavesWriterAtMost16Characters(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	screen.WithBus()
	reins, person, writer := screen.Serve(), screen.Person(), rig.StartWriter(t, screen.Env)
	rig.Equal(t, "the new document", writer.Text(), "")
	screen.AwaitWindow("Untitled")
	text := digits(30_000)
	id := reins.Script("focus: {title: Untitled}", rig.Type(text))
	rig.Eventually(t, "typing", func() bool {
		time.Sleep(100 * time.Millisecond) // each question makes Writer pause
		return len(writer.Text()) > 300
	})
	person.Chord()
	taken := len(writer.Text())
	sent := sentOf(t, lastStep(reins.Ended(id, userStop)))
	if sent-taken > maxAfterStop {
		t.Fatalf("%d characters were still to come", sent-taken)
	}
	rig.Eventually(t, "the rest", func() bool { return len(writer.Text()) >= sent })
	rig.Equal(t, "the document", writer.Text(), text[:sent])
}

// A browser answers pings in one process, and runs the page in another.
func TestStopLeavesASlowPageAtMost16Characters(t *testing.T) {
	t.Parallel()
	d, reported := newDesk(t), new(rig.Output)
	command := rig.FormCommand(t, "chromium", reported)
	command[1] += "#slow"
	d.screen.Start(command[0], command[1:]...)
	d.screen.AwaitWindow("Slow")
	id := d.Script("focus: {title: Slow}", rig.Type(digits(30_000)))
	handledAt := func() []string { return strings.Fields(reported.String()) }
	rig.Eventually(t, "typing", func() bool { return len(handledAt()) > 60 })
	d.person.Chord()
	stoppedAt := fmt.Sprint(time.Now().UnixMilli())
	sent := sentOf(t, lastStep(d.Ended(id, userStop)))
	rig.Eventually(t, "the rest", func() bool { return len(handledAt()) >= sent })
	if late := slices.DeleteFunc(handledAt(), func(at string) bool { return at <= stoppedAt }); len(late) > maxAfterStop {
		t.Errorf("%d characters came after the stop", len(late))
	}
}

// While a long text is typed, applications do not report their focus.
func TestALongTextDoesNotGoOnInAnotherControl(t *testing.T) {
	t.Parallel()
	d := busDesk(t, image.Pt(1280, 800))
	d.Serve()
	d.screen.Start("mousepad", "--disable-server", rig.WriteFile(t, "note.txt", ""))
	d.Complete("wait: {for: {window: note.txt, role: field}}")
	id := d.Script(rig.Type(strings.Repeat("one more line of text\n", 20_000)))
	d.screen.AwaitWindow("*")

	d.Control(id, "pause")
	d.Control(id, "resume")
	time.Sleep(time.Second)
	rig.Equal(t, "after a pause that changed nothing", d.Task(id).Status, store.Running)

	const keyF = 41
	d.Control(id, "pause")
	d.person.Tap(rig.Ctrl, keyF) // the search field takes the keyboard
	d.Control(id, "resume")
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "another control")
}

func TestStopLeavesAStalledTerminalAtMost16Characters(t *testing.T) {
	text := digits(100_000)
	for name, c := range map[string]struct {
		stallsProgram bool
		steps         []string
		want          string
	}{
		"xterm":       {steps: []string{rig.Type(text)}, want: text},
		"its program": {steps: []string{rig.Type(text)}, want: text, stallsProgram: true},
		"repeat":      {steps: []string{"key: {keys: x, repeat: 100000}"}, want: strings.Repeat("x", 100_000)},
		"single keys": {steps: slices.Repeat([]string{"key: {keys: x}"}, 1000), want: strings.Repeat("x", 1000), stallsProgram: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, xterm, out := terminalDesk(t, "xterm", `stty raw; exec cat > "$OUT"`)
			stalled := xterm.Process.Pid
			if c.stallsProgram {
				stalled, _ = strconv.Atoi(strings.TrimSpace(rig.ReadFile(out + ".pid")))
			}
			id := d.Script(c.steps...)
			rig.Eventually(t, "typing", func() bool { return len(rig.ReadFile(out)) > 20 })
			rig.Must(t, syscall.Kill(stalled, syscall.SIGSTOP))
			time.Sleep(time.Second) // the stall
			d.person.Chord()
			task := d.Ended(id, userStop)
			taken := len(rig.ReadFile(out))
			rig.Must(t, syscall.Kill(stalled, syscall.SIGCONT))
			d.Complete(rig.Type("|"))
			rig.Eventually(t, "the mark", func() bool { return strings.HasSuffix(rig.ReadFile(out), "|") })
			got := strings.TrimSuffix(rig.ReadFile(out), "|")
			if len(got)-taken > maxAfterStop {
				t.Errorf("%d characters came after the stop", len(got)-taken)
			}
			if len(c.steps) == 1 {
				rig.Equal(t, "the text", got, c.want[:sentOf(t, task.Steps[0])])
			}
		})
	}
}

func TestMovingTheMouseLetsNoMoreKeysThroughToAStalledWindow(t *testing.T) {
	t.Parallel()
	d, xterm, out := terminalDesk(t, "xterm", `stty raw; exec cat > "$OUT"`)
	xterm.Signal(syscall.SIGSTOP)
	id := d.Script(rig.Type(digits(1000)))
	waits := func() (n int) {
		for _, event := range d.Events(id, store.RunHeld) {
			n += strings.Count(event.Text, "the window")
		}
		return n
	}
	rig.Eventually(t, "the wait for the window", func() bool { return waits() == 1 })
	d.screen.Run("xdotool", "mousemove_relative", "5", "5")
	rig.Eventually(t, "the wait to go on", func() bool { return waits() == 2 })
	d.StopAll()
	sent := sentOf(t, d.Ended(id, userStop).Steps[0])
	if sent > maxAfterStop {
		t.Errorf("%d characters were sent", sent)
	}
	xterm.Signal(syscall.SIGCONT)
	awaitFile(t, out, digits(sent))
}

func TestStopLeavesAShellAtMostOneCommand(t *testing.T) {
	const command = `sleep 0.2; date >> $OUT`
	lines := []string{rig.Type(strings.Repeat(command+"\n", 100))}
	for name, c := range map[string]struct {
		terminal, shell string
		steps           []string
	}{
		"xterm":              {"xterm", "bash --norc", lines},
		"VTE":                {"xfce4-terminal", "bash --norc", lines},
		"tmux":               {"xterm", `tmux -S "$TMPDIR/tmux" new 'bash --norc' \; set destroy-unattached on`, lines},
		"no line editor":     {"xterm", "dash", lines},
		"a step to each key": {"xterm", "bash --norc", slices.Repeat([]string{rig.Type(command), "key: {keys: enter}"}, 100)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, _, out := terminalDesk(t, c.terminal, "exec "+c.shell)
			ran := func() int { return strings.Count(rig.ReadFile(out), "\n") }
			id := d.Script(c.steps...)
			rig.Eventually(t, "some commands", func() bool { return ran() >= 4 })
			d.person.Chord()
			before := ran()
			d.Ended(id, userStop)
			d.Complete("key: {keys: ctrl+u}", rig.Type("printf end >> $OUT\n"))
			rig.Eventually(t, "the last command", func() bool { return strings.HasSuffix(rig.ReadFile(out), "end") })
			if after := ran() - before; after > 1 {
				t.Errorf("%d commands ran after the stop", after)
			}
		})
	}
}

func TestProgramsInATerminalGetTheirInput(t *testing.T) {
	t.Parallel()
	d, _, out := terminalDesk(t, "xterm", "exec bash --norc")
	id := d.Script(rig.Type(`cat >> $OUT`+"\none\ntwo\n"), "key: {keys: ctrl+d}",
		rig.Type(`read -s word; echo "$word" >> $OUT`+"\nunseen\n"),
		rig.Type("/usr/bin/python3 -q\nimport os\n"+`print(6 * 7, file=open(os.environ["OUT"], "a"))`+"\nexit()\n"),
		rig.Type("echo last >> $OUT; sleep 600\n"))
	d.Ended(id, "completed")
	awaitFile(t, out, "one\ntwo\nunseen\n42\nlast\n")
}

func TestALineWaitsForALongCommandAndCtrlCDoesNot(t *testing.T) {
	t.Parallel()
	d, _, out := terminalDesk(t, "xterm", "exec bash --norc")
	d.Complete(rig.Type("echo ready >> $OUT\n"))
	const long, next = "sleep 600\n", "echo early >> $OUT\n"
	id := d.Script(rig.Type(long + strings.Repeat(next, 100)))
	rig.Contains(t, d.Await(id, store.RunHeld).Text, "the program in the terminal")
	d.StopAll()
	if sent := sentOf(t, d.Ended(id, userStop).Steps[0]); sent > len(long+next) {
		t.Errorf("%d characters were sent", sent)
	}
	d.Complete("key: {keys: ctrl+c}", rig.Type("echo free >> $OUT\n"))
	awaitFile(t, out, "ready\nfree\n")
}

func TestACommandInAnotherTabHoldsNothingBack(t *testing.T) {
	t.Parallel()
	d, _, out := terminalDesk(t, "xfce4-terminal", "exec sleep 600")
	id := d.Script(rig.Type("unread\n"))
	d.Await(id, store.RunHeld)
	d.StopAll()
	d.Ended(id, userStop)
	d.Complete("key: {keys: ctrl+shift+t}", "wait: {ms: 500}", rig.Type("echo one >> $OUT\necho two >> $OUT\n"))
	awaitFile(t, out, "one\ntwo\n")
}

func TestTheWheelWaitsForAStalledWindow(t *testing.T) {
	t.Parallel()
	d, xterm, _ := terminalDesk(t, "xterm", "exec cat")
	xterm.Signal(syscall.SIGSTOP)
	id := d.Script("scroll: {window: Sink, dy: 100}")
	d.Await(id, store.RunHeld)
	d.StopAll()
	if sent := sentOf(t, d.Ended(id, userStop).Steps[0]); sent > maxAfterStop {
		t.Errorf("%d notches were sent", sent)
	}
}
