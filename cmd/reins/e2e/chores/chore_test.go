//go:build chores

package chores

import (
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// chore is a job that has been set up in a home folder.
type chore struct {
	env   []string
	turns []turn
	// outcome describes what was saved or sent, which is right if it is want.
	outcome func() string
	want    string
}

// turn is what a model does before it has to look again.
type turn struct {
	steps []string
	// read is a step that looks by text, where that serves in place of a picture.
	read string
	// shows is what the result must say.
	shows []string
	cua   cuaTurn
}

func (t turn) withRead() []string {
	if t.read == "" {
		return t.steps
	}
	return append(t.steps[:len(t.steps):len(t.steps)], t.read)
}

// testChore does a chore on busy cores, with a picture of the screen after each turn that must not go stale.
func testChore(t *testing.T, prepare func(folder) chore) {
	o := newOffice(t, prepare)
	c := o.reins()
	c.watched = o.screen
	occupyCores(t)
	for _, turn := range o.turns {
		rig.Contains(t, c.do(turn.withRead()), turn.shows...)
	}
	rig.Equal(t, "the outcome", o.outcome(), o.want)
}

// do makes one step a call of its own, and several a batch.
func (c *client) do(steps []string) string {
	c.t.Helper()
	if len(steps) > 1 {
		return c.batch("screen", steps...)
	}
	tool, args, _ := strings.Cut(steps[0], ":")
	return c.mustCall(strings.Trim(tool, `{"`), strings.TrimSuffix(args, "}"))
}
