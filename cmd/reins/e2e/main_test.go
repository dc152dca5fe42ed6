// Package e2e tests the built binary as its users meet it. Input is judged by
// what another window received.
package e2e

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestMain(m *testing.M) {
	beDaemonIfAsked()
	os.Exit(rig.Main(m))
}

// spot is a point inside the usual recorder.
var spot = image.Pt(300, 300)

const (
	clickSpot = "click: {x: 300, y: 300}"
	longWait  = "wait: {ms: 600000}"
	userStop  = "stopped/user_stop"
)

// desk is the usual bench: a screen with one recorder, a daemon and a person.
type desk struct {
	*rig.Reins
	screen *rig.Screen
	window *rig.Recorder
	person *rig.Person
}

func newDesk(t testing.TB) desk {
	d := unservedDesk(t, "")
	d.Serve()
	return d
}

func unservedDesk(t testing.TB, settings string) desk {
	screen := rig.NewScreen(t)
	return desk{screen: screen, window: screen.Recorder(), person: screen.Person(), Reins: rig.NewHome(t, screen.Env, settings)}
}

// prose returns n characters in which no stretch repeats, some of them off the layout.
func prose(n int) string {
	var text []rune
	for i := 0; len(text) < n; i++ {
		text = append(text, []rune(fmt.Sprintf("Line %d, café %c. ", i, '一'+rune(i%30)))...)
	}
	return string(text[:n])
}

func length(text string) int { return len([]rune(text)) }

func (d desk) awaitTyped(t testing.TB, n int) {
	t.Helper()
	rig.Eventually(t, "typing", func() bool { return len(d.window.Got(xproto.KeyPress)) >= n })
}

func (d desk) awaitRing(t testing.TB, at image.Point) {
	t.Helper()
	rig.Eventually(t, "the ring", func() bool { return d.screen.HasRing(at) })
}

func (d desk) awaitNothingHeld(t testing.TB) {
	t.Helper()
	rig.Eventually(t, "every key and button to be let go", func() bool { return len(d.screen.Held()) == 0 })
}

// sentOf reads the count from a step's "37 of 120 characters sent".
func sentOf(t testing.TB, step store.Step) (sent int) {
	t.Helper()
	if _, err := fmt.Sscanf(step.Error[strings.LastIndex(step.Error, ";")+1:], "%d of", &sent); err != nil {
		t.Fatalf("the step does not say how much was sent: %q", step.Error)
	}
	return sent
}

func lastStep(task store.TaskDetail) store.Step { return task.Steps[len(task.Steps)-1] }
