package e2e

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// phase is a moment at which the chord may come.
type phase struct {
	name     string
	settings string
	replies  []modeltest.Reply
	// reach starts a task, and returns once it is in the phase.
	reach func(t *testing.T, d desk, model *modeltest.Server) string
	// check looks at what is particular to the phase.
	check func(t *testing.T, d desk, task store.TaskDetail)
}

func noInput(t *testing.T, d desk, _ store.TaskDetail) {
	rig.Equal(t, "text", d.window.Text(), "")
	rig.Equal(t, "clicks", len(d.window.Clicks()), 0)
}

// hangingXvfb makes a private desktop's setup last for ever.
func hangingXvfb(t *testing.T, r *rig.Reins) {
	dir := filepath.Dir(rig.WriteFile(t, "Xvfb", "#!/bin/sh\nexec sleep 600\n"))
	r.Env = append(r.Env, "PATH="+dir+":"+os.Getenv("PATH"))
}

func sleepers(r *rig.Reins) bool {
	return slices.Contains(rig.Marked("REINS_HOME="+string(r.Home)), "sleep")
}

var leftClick = modeltest.Call{Name: "left_click", Input: `{"coordinate":[300,300]}`}

var phases = []phase{
	{
		name: "setup",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Submit(agent.Request{Script: rig.Steps(t, clickSpot), Allow: []string{"input"}, Desktop: "private"})
			rig.Eventually(t, "the X server's start", func() bool { return sleepers(d.Reins) })
			return id
		},
		check: func(t *testing.T, d desk, task store.TaskDetail) {
			rig.Equal(t, "steps", len(task.Steps), 0)
			rig.Eventually(t, "the half-started server's end", func() bool { return !sleepers(d.Reins) })
		},
	},
	{
		name: "a hung model call", replies: []modeltest.Reply{{Silent: true}},
		reach: func(t *testing.T, d desk, model *modeltest.Server) string {
			id := d.Goal("Do it")
			rig.Eventually(t, "the request", func() bool { return model.Open() == 1 })
			return id
		},
		check: noInput,
	},
	{
		name: "a retry back-off", replies: []modeltest.Reply{{Status: 429, RetryAfter: "200"}},
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Goal("Do it")
			rig.Contains(t, d.Await(id, store.ModelRetry).Text, "429", "3m20s")
			return id
		},
		check: noInput,
	},
	{
		name: "a half-streamed answer", replies: []modeltest.Reply{{Text: "I will now", Stall: true}},
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Goal("Do it")
			rig.Eventually(t, "the text", func() bool { return len(d.Events(id, store.ReplyText)) == 2 })
			return id
		},
		check: func(t *testing.T, _ desk, task store.TaskDetail) {
			usage := store.Usage{InputTokens: modeltest.InputTokens, OutputTokens: 1}
			rig.Equal(t, "the reply", task.Replies[0], store.Reply{N: 1, Run: 1, Status: store.StepCancelled, Text: "I will now", Usage: usage})
			rig.Equal(t, "usage", task.Usage, usage)
		},
	},
	{
		name: "the ring", settings: "ring_delay: 1s",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Script(clickSpot)
			d.awaitRing(t, spot)
			return id
		},
		check: func(t *testing.T, d desk, task store.TaskDetail) {
			noInput(t, d, task)
			rig.Contains(t, task.Steps[0].Error, "press not sent")
		},
	},
	{
		name: "a long type",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Script(rig.Type(prose(100_000)))
			d.awaitTyped(t, 500)
			return id
		},
		check: func(t *testing.T, d desk, task store.TaskDetail) {
			rig.Contains(t, task.Steps[0].Error, "of 100000 characters sent")
			rig.Equal(t, "text", d.window.Text(), prose(sentOf(t, task.Steps[0])))
		},
	},
	{
		name: "a drag",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Script(slowDrag(spot))
			rig.Eventually(t, "the drag", func() bool {
				moves := d.window.Got(xproto.MotionNotify)
				return len(d.window.Clicks()) == 1 && moves[len(moves)-1].At != spot
			})
			return id
		},
		check: func(t *testing.T, d desk, _ store.TaskDetail) {
			rig.Equal(t, "where it was released", d.window.Got(xproto.ButtonRelease)[0].At, spot)
		},
	},
	{
		name: "a held key",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Script("key: {keys: shift+a, hold_ms: 600000}")
			d.awaitTyped(t, 2)
			return id
		},
		check: func(t *testing.T, d desk, _ store.TaskDetail) {
			for _, code := range []byte{rig.KeyA, rig.Shift} {
				keys := slices.DeleteFunc(d.window.Got(xproto.KeyPress, xproto.KeyRelease), func(e rig.Received) bool { return e.Code != code })
				rig.Equal(t, "the key's last event", keys[len(keys)-1].Type, xproto.KeyRelease)
			}
		},
	},
	{
		name: "a batch of clicks", replies: []modeltest.Reply{{Calls: slices.Repeat([]modeltest.Call{leftClick}, 50)}},
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Goal("Click away")
			rig.Eventually(t, "two clicks", func() bool { return len(d.window.Clicks()) >= 2 })
			d.awaitRing(t, spot)
			return id
		},
		check: func(t *testing.T, d desk, task store.TaskDetail) {
			sent := slices.DeleteFunc(task.Steps, func(s store.Step) bool {
				return strings.Contains(s.Error, "not sent") || strings.Contains(s.Error, "nothing was sent")
			})
			rig.Equal(t, "clicks", len(d.window.Clicks()), len(sent))
			rig.Equal(t, "usage", task.Usage.OutputTokens, modeltest.OutputTokens)
		},
	},
	{
		name: "a wait",
		reach: func(_ *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Script(longWait, clickSpot)
			d.Await(id, store.StepStarted)
			return id
		},
		check: noInput,
	},
	{
		name: "a pending confirmation",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Unallowed(clickSpot)
			d.Asked(id)
			rig.Equal(t, "status", d.Task(id).Status, store.AwaitingApproval)
			return id
		},
		check: noInput,
	},
	{
		name: "paused",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			id := d.Script(rig.Type(prose(100_000)))
			d.awaitTyped(t, 100)
			d.Control(id, "pause")
			rig.Equal(t, "status", d.Task(id).Status, store.Paused)
			return id
		},
		check: func(t *testing.T, d desk, task store.TaskDetail) {
			rig.Equal(t, "text", d.window.Text(), prose(sentOf(t, task.Steps[0])))
		},
	},
	{
		name: "queued",
		reach: func(t *testing.T, d desk, _ *modeltest.Server) string {
			d.Script(longWait)
			id := d.Script(clickSpot)
			rig.Equal(t, "status", d.Task(id).Status, store.Queued)
			return id
		},
		check: noInput,
	},
}

// slowDrag is a drag that takes many seconds.
func slowDrag(from image.Point) string {
	path := make([]string, 1000)
	for i := range path {
		path[i] = strings.NewReplacer("(", "[", ")", "]").Replace(from.Add(image.Pt(min(i, 150)+i%2, min(i, 100))).String())
	}
	return "drag: {path: [" + strings.Join(path, ",") + "]}"
}

func TestChordStopsEveryPhase(t *testing.T) {
	for _, p := range phases {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			model := modeltest.Start(t, p.replies...)
			d := unservedDesk(t, p.settings)
			hangingXvfb(t, d.Reins)
			d.WithModel(model).Serve()
			keymap := d.screen.Keymap()

			id := p.reach(t, d, model)
			d.person.Chord()
			d.Await(id, store.RunStopping)
			d.window.Flush()
			typed, clicks := d.window.Text(), len(d.window.Clicks())

			task := d.Ended(id, userStop)
			rig.Contains(t, task.Detail, "Ctrl+Alt+Esc")
			rig.Equal(t, "grants", len(d.Grants()), 0)
			rig.Equal(t, "approvals", len(d.Approvals()), 0)
			d.awaitNothingHeld(t)
			rig.Eventually(t, "the model's connection to close", func() bool { return model.Open() == 0 })
			rig.Eventually(t, "the ring to go", func() bool { return !d.screen.HasRing(spot) })
			rig.Eventually(t, "the keymap", func() bool { return d.screen.Keymap() == keymap })
			d.window.Flush()
			p.check(t, d, task)

			// The next task waits out the person's hands, and so would anything left of this one.
			d.Complete(rig.Type("next"))
			rig.Equal(t, "text since the stop", strings.TrimPrefix(d.window.Text(), typed), "next")
			rig.Equal(t, "clicks", len(d.window.Clicks()), clicks)
			events := d.Events(id, "")
			rig.Equal(t, "the last event", events[len(events)-1].Type, store.RunFinished)
		})
	}
}
