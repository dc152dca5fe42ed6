//go:build soak

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"reins/agent/record"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/store/changes"
)

func sleepUpTo(random *rand.Rand, limit time.Duration) {
	time.Sleep(time.Duration(random.Int64N(int64(limit))))
}

// folderTimes matches the time in a snapshot's line for a folder, which no undo puts back.
var folderTimes = regexp.MustCompile(`(?m)( d[rwx-]{9}) \d+$`)

// TestSoakSandboxes stops each task a moment after its start or one of its steps, and then keeps, discards and undoes what it did.
func TestSoakSandboxes(t *testing.T) {
	t.Parallel()
	c, random := newConfined(t), rand.New(rand.NewPCG(9, 10))
	snapshot := func() string { return folderTimes.ReplaceAllString(c.Snapshot("work"), "$1") }
	original := snapshot()
	// Step n makes the file n, with its number in it.
	steps := []string{
		commandStep("mv work/sub work/moved; echo 1 > work/1"), `write_file: {path: work/2, content: "2\n"}`,
		commandStep("for n in $(seq 100); do echo $n > work/moved/$n; done; echo more >> work/a.txt; echo 3 > work/3"),
		commandStep("rm -r work/moved/deep; echo 4 > work/4"), clinging,
	}
	soakWithoutLeaks(t, c.Reins, nil, 1000, func(round int) {
		ending := steps[len(steps)-1:]
		if round%4 == 3 {
			ending = append([]string{"launch: {command: xterm}"}, ending...) // the sandbox then has a desktop
		}
		id := c.begin(allowWork, append(steps[:4:4], ending...)...)
		after := random.IntN(4 + len(ending))
		rig.Eventually(t, "the steps", func() bool { return len(c.Events(id, store.StepFinished)) >= after })
		sleepUpTo(random, 80*time.Millisecond)
		_, err := c.Client.Stop(t.Context(), id)
		rig.Must(t, err)
		task := c.Ended(id, userStop)
		rig.Equal(t, "what is left once the ending is logged", strings.Join(c.inside(), " "), "")
		rig.Equal(t, "the real folder after the stop", snapshot(), original)

		succeeds := func(report changes.Report, err error) changes.Report {
			rig.Must(t, err)
			rig.Equal(t, "the conflicts", fmt.Sprint(report.Conflicts), "[]")
			return report
		}
		switch choice := random.IntN(4); {
		case choice == 0:
		case choice == 1 && after >= 2:
			rig.Equal(t, "changes kept by name", succeeds(c.Client.Keep(t.Context(), id, []string{c.Path("work/2")})).Done, 1)
			rig.Equal(t, "the file that was kept", rig.MustRead(t, c.Path("work/2")), "2\n")
		default:
			rig.Equal(t, "changes kept", succeeds(c.Client.Keep(t.Context(), id, nil)).Done, task.WaitingChanges)
			for _, step := range task.Steps[:min(4, len(task.Steps))] {
				if step.Status == store.StepOK {
					rig.Equal(t, "a finished step's file", rig.MustRead(t, c.Path(fmt.Sprint("work/", step.N))), fmt.Sprintln(step.N))
				}
			}
		}
		succeeds(c.Client.Discard(t.Context(), id))
		succeeds(c.Client.Undo(t.Context(), id))
		rig.Equal(t, "the real folder after the undo", snapshot(), original)
		rig.Must(t, c.Client.Delete(t.Context(), id))
	})
}

// TestSoakBatches has a new MCP session send each batch, which is stopped, cancelled or left to end.
func TestSoakBatches(t *testing.T) {
	t.Parallel()
	d, random := newDesk(t), rand.New(rand.NewPCG(9, 11))
	texts := []string{prose(100), "Quick Fox", prose(50)}
	whole := texts[0] + "A" + texts[1] + texts[2]
	batch := fmt.Sprintf(`{"steps": [{"type": {"text": %q}}, {"key": {"keys": "shift+a", "hold_ms": 20}}, {"type": {"text": %q}}, {"click": %s}, {"type": {"text": %q}}]}`,
		texts[0], texts[1], mcpClick, texts[2])
	var stops stopCheck
	soakWithoutLeaks(t, d.Reins, d.screen, 1000, func(round int) {
		stops.begin(t, d)
		const whenDone, byCancel, byStop = 0, 1, 2
		var client mcpClient
		ending := random.IntN(3)
		// Over HTTP the newest protocol has no sessions, so there only a stop ends the run.
		if ending == byStop && round%2 == 0 {
			client = overHTTP(t, d.Reins, "allow=input")
		} else {
			client = overStdio(t, d.Reins, "--allow", "input")
		}
		call, cancel := context.WithCancel(t.Context())
		defer cancel()
		told := client.begin(call, "batch", batch)
		d.awaitTyped(t, 1)
		id, after := latestTask(t, d.Reins).ID, random.IntN(5)
		rig.Eventually(t, "the steps", func() bool { return len(d.Events(id, store.StepFinished)) >= after })
		sleepUpTo(random, 40*time.Millisecond)
		switch ending {
		case whenDone:
			rig.Contains(t, <-told, "All 5 steps were done")
			rig.Equal(t, "the text of a whole batch", d.window.Text(), whole)
		case byCancel:
			cancel()
			<-told
		case byStop:
			stops.stop(t, d, "task", id)
			<-told
			// It is refused for as long as it could have come from reins's own input.
			rig.Eventually(t, "MCP to be let go on", func() bool { time.Sleep(50 * time.Millisecond); return d.Client.ResumeMCP(t.Context()) == nil })
		}
		rig.Must(t, client.Close())
		d.Await(id, store.RunFinished)
		d.awaitNothingHeld(t)
		if typed := d.window.Text(); !strings.HasPrefix(whole, typed) {
			t.Errorf("the window received %q", typed)
		}
	})
	t.Log(stops)
}

// TestSoakRecordings has a person work in a GTK form, and then finish the recording, discard it or stop everything.
func TestSoakRecordings(t *testing.T) {
	t.Parallel()
	d, form := formDesk(t, "gtk")
	const f4 = 70
	random := rand.New(rand.NewPCG(9, 12))
	soakWithoutLeaks(t, d.Reins, d.screen, 1000, func(int) {
		var started record.Status
		answer := d.HTTP(http.MethodPost, "/api/recording", "{}")
		rig.Equal(t, answer.Body, answer.Status, http.StatusCreated)
		rig.Must(t, json.Unmarshal([]byte(answer.Body), &started))
		presses := 1 + random.IntN(3)
		d.person.Click(form.Window.Bounds.Min.Add(image.Pt(200, 32)), 1)
		for range presses {
			d.person.Tap(rig.KeyA)
			d.person.Tap(rig.Backspace)
			d.person.Tap(f4)
		}
		sleepUpTo(random, 100*time.Millisecond)
		switch random.IntN(4) {
		case 0:
			d.person.Chord()
		case 1:
			d.StopAll()
		case 2:
			_, err := d.Client.FinishRecording(t.Context())
			rig.Must(t, err)
			script, err := d.Client.RecordedScript(t.Context(), record.Choices{})
			rig.Must(t, err)
			rig.Contains(t, script, "click", "keys: f4")
			fallthrough
		default:
			rig.Equal(t, "discarding it", d.HTTP(http.MethodDelete, "/api/recording?id="+started.ID, "").Status, http.StatusOK)
		}
		rig.Eventually(t, "the recording to end", func() bool { return d.recordingStatus(t).State == record.Ended && !d.isMarked() })
	})
}
