//go:build platforms

package platforms

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

// Wine has no elevated windows. What they do to reins is to keep the keys from its hook, and so does a rival's hook.
func TestTheChordIsHeardOnceWithOrWithoutTheHookUnderWine(t *testing.T) {
	t.Parallel()
	screen, dir := newWindows(t, "./testdata/chords")
	start := func(args ...string) *rig.Process {
		p := screen.Start("wine", append([]string{filepath.Join(dir, "chords.exe")}, args...)...)
		rig.Eventually(t, "the program", func() bool { return strings.Contains(p.Out.String(), "ready") })
		return p
	}
	listener, person := start(), screen.Person()
	t.Cleanup(func() { t.Logf("the listener said: %q", listener.Out) })
	rig.Contains(t, listener.Out.String(), "shared: false")
	screen.Start("wine", filepath.Join(dir, "sink.exe"))
	screen.AwaitWindow("Sink")
	count := func(text string) int { return strings.Count(listener.Out.String(), text) }
	awaitHook := func() {
		before := count("a\n")
		rig.Eventually(t, "the hook to hear a key", func() bool {
			screen.Run("xdotool", "key", "a")
			return count("a\n") > before
		})
	}
	// A second report would have come by the time that the hook hears a later key.
	presses := 0
	countsOnce := func(press func()) {
		t.Helper()
		press()
		presses++
		rig.Eventually(t, "the stop", func() bool { return count("stop") >= presses })
		awaitHook()
		rig.Equal(t, "stops in "+listener.Out.String(), count("stop"), presses)
	}
	chord := func() { chordOf(person)() }

	awaitHook()
	countsOnce(chord)
	rig.Equal(t, "stops by the hook", count("stop by hook"), 1)

	// The hook is renewed every few seconds, which now and then is just ahead of the press.
	for range 5 {
		if count("stop by hot key") == 0 {
			start("rival")
			countsOnce(chord)
		}
	}
	rig.Equal(t, "stops by the hot key", count("stop by hot key"), 1)

	countsOnce(func() {
		const hookTimeout = 2 * time.Second // Wine's, after which the key goes on to the hot key
		person.Down(rig.Ctrl, rig.Alt)
		defer person.Up(rig.Ctrl, rig.Alt)
		awaitHook()
		listener.Signal(syscall.SIGSTOP)
		person.Tap(rig.Esc)
		time.Sleep(hookTimeout + time.Second)
		listener.Signal(syscall.SIGCONT)
	})

	rig.Contains(t, start().Out.String(), "shared: true")
}
