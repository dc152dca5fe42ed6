package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// BenchmarkFleetStop stops another machine's typing 100 times. Times count from before the request to the stopper's own daemon.
func BenchmarkFleetStop(b *testing.B) {
	tm, random := newTeam(b), rand.New(rand.NewPCG(1, 8))
	var lastPress, confirmed rig.Samples
	for range 100 {
		tm.bo.window.Forget()
		id := tm.ann.queue(b, "bo", rig.Type(strings.Repeat("quick brown fox ", 5000)))
		tm.bo.awaitTyped(b, 50)
		time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond)
		asked := time.Now()
		tm.ann.stop(b, id)
		confirmed.AddTime(time.Since(asked))
		tm.ann.comesTo(b, id, userStop)
		_, last := tm.bo.after(asked)
		lastPress.AddTime(last)
	}
	lastPress.Report(b, "ms-to-last-key")
	confirmed.Report(b, "ms-to-confirmed")
}

// BenchmarkFleetStopAll has 200 real daemons, which only wait. No more than ten share an X server, as each hears
// of it whenever another keeps the screen awake.
func BenchmarkFleetStopAll(b *testing.B) {
	names := []string{"ann"}
	for n := range 200 {
		names = append(names, fmt.Sprint("w", n))
	}
	server := rig.StartNATS(b, names...)
	var screen *rig.Screen
	var members []*rig.Reins
	for i, name := range names {
		if i%10 == 0 {
			screen = rig.NewBareScreen(b, fullHD)
		}
		r := rig.NewHome(b, screen.Env, "")
		r.Flags = []string{"--no-tray", "--fleet", server.URL(name), "--fleet-ca", server.CA, "--name", name}
		joined(r.Serve(), b)
		members = append(members, r)
	}
	var took rig.Samples
	for range 5 {
		for i, worker := range members[1:] {
			worker.Await(members[0].Submit(agent.Request{On: names[i+1], Script: rig.Steps(b, longWait)}), store.StepStarted)
		}
		time.Sleep(2 * time.Second)
		asked := time.Now()
		report, err := members[0].Client.StopFleet(b.Context())
		took.AddTime(time.Since(asked))
		rig.Must(b, err)
		rig.Equal(b, "the report", fmt.Sprint(report), "{200 []}")
		time.Sleep(2 * time.Second)
	}
	took.Report(b, "ms-to-all-confirmed")
}
