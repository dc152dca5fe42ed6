//go:build platforms

package platforms

import (
	"path/filepath"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// Wine has no elevated windows. What they do to reins is to keep the keys from its hook, and so does a rival's hook.
// A rival that ignores the answer of reins's hook does what Windows does when that answer is late.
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
	pressOnce := func() {
		t.Helper()
		chordOf(person)()
		presses++
		rig.Eventually(t, "the stop", func() bool { return count("stop") >= presses })
		awaitHook()
		rig.Equal(t, "stops", count("stop"), presses)
	}
	// The hook is renewed every few seconds, which now and then puts it ahead of the rival's just before the press.
	pressAgainst := func(mode string) {
		t.Helper()
		rig.Eventually(t, "a press that the rival sees first", func() bool {
			rival := start(mode)
			defer rival.End()
			pressOnce()
			return strings.Contains(rival.Out.String(), "saw the chord")
		})
	}

	awaitHook()
	pressOnce()
	rig.Equal(t, "stops by the hook", count("stop by hook"), 1)
	pressAgainst("hide")
	rig.Equal(t, "stops by the hot key", count("stop by hot key"), 1)
	pressAgainst("overrule")
	rig.Contains(t, start().Out.String(), "shared: true")
}
