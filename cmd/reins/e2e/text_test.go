package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"reins/cmd/reins/e2e/rig"
)

var layouts = []string{"us", "de", "fr", "ru", "us -variant intl", "ru,us"}

// onEachLayout runs work with CapsLock on, and checks that it leaves the keyboard and the clipboard as they were.
func onEachLayout(t *testing.T, d desk, work func(round int, layout string)) {
	display := d.screen.Open()
	d.screen.Copy("the person's own")
	// Busy enough to make the application late, and nice enough to spare the other tests.
	d.screen.Start("nice", "-n", "5", "sh", "-c", "while :; do :; done")
	for round, layout := range layouts {
		d.screen.Run("setxkbmap", append([]string{"-variant", ""}, strings.Fields(layout)...)...)
		locks, err := display.Locks()
		rig.Must(t, err)
		locks.Modifiers, locks.Group = xproto.ModMaskLock, byte(strings.Count(layout, ","))
		rig.Must(t, display.SetLocks(xproto.ModMaskLock, locks))
		keymap := d.screen.Keymap()

		work(round, layout)
		rig.Equal(t, layout+": the keymap is as it was", d.screen.Keymap() == keymap, true)
		after, err := display.Locks()
		rig.Must(t, err)
		rig.Equal(t, layout+": locks", after, locks)
	}
	rig.Equal(t, "the clipboard", d.screen.Run("xclip", "-o", "-selection", "clipboard"), "the person's own")
}

func TestTextAndShortcutsAreExactInEveryToolkitOnEveryLayout(t *testing.T) {
	rig.Slow(t)
	for _, toolkit := range rig.Toolkits {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			d, form := formDesk(t, toolkit)
			d.Complete("wait: {for: {name: Send}}", clickField("Notes"))
			onEachLayout(t, d, func(round int, layout string) {
				d.Complete("key: {keys: ctrl+a}", rig.Type(rig.Awkward), "key: {keys: F5}")
				rig.Equal(t, layout, form.Sent(round+1).Notes, rig.Awkward)
			})
		})
	}
}

// Qt sends each key round the accessibility registry, but acts on a shortcut at once.
func TestAShortcutDoesNotOvertakeTextInASlowQtApplication(t *testing.T) {
	t.Parallel()
	d, form := formDesk(t, "qt", "SLOW=1")
	text := prose(150)
	d.Complete("wait: {for: {name: Send}}", clickField("Notes"), rig.Type(text), "key: {keys: F5}", "key: {keys: x, repeat: 15}", "key: {keys: F5}")
	rig.Equal(t, "after typing", form.Sent(1).Notes, text)
	rig.Equal(t, "after keys", form.Sent(2).Notes, text+strings.Repeat("x", 15))
}

func TestUndoAndSaveWorkOnEveryLayout(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d, file := newDesk(t), rig.WriteFile(t, "note.txt", "")
	d.screen.Start("mousepad", "--disable-server", file)
	d.Complete("wait: {for: {window: note.txt}}")
	onEachLayout(t, d, func(round int, layout string) {
		text := fmt.Sprint("z@/y", round)
		d.Complete("key: {keys: ctrl+a}", rig.Type(text), "key: {keys: ctrl+a}", "key: {keys: delete}", "key: {keys: ctrl+z}", "key: {keys: ctrl+s}")
		rig.Eventually(t, layout+": the text that was deleted", func() bool { return rig.ReadFile(file) == text })
	})
}

func TestTextIsExactInATerminalThatAnswersNoPing(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d, file := newDesk(t), rig.WriteFile(t, "typed.txt", "")
	d.screen.Start("xterm", "-T", "Sink", "-e", "sh", "-c", `cat > "$0"`, file)
	d.Complete("wait: {for: {window: Sink}}")
	onEachLayout(t, d, func(round int, layout string) {
		d.Complete(rig.Type("gone"), "key: {keys: ctrl+u}", rig.Type(rig.Awkward))
		rig.Eventually(t, "the text", func() bool { return strings.Count(rig.ReadFile(file), "\n") == 3*(round+1) })
		rig.Equal(t, fmt.Sprint(layout, ": the text"), rig.ReadFile(file)[round*len(rig.Awkward):], rig.Awkward)
	})
}
