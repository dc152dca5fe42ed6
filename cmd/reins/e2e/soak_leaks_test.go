//go:build soak

package e2e

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/res"

	"reins/cmd/reins/e2e/rig"
)

// soakScale is REINS_SOAK, by which each test's rounds and time are multiplied: 0.05 makes a short trial.
func soakScale(t *testing.T) float64 {
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("REINS_SOAK"), "1"), 64)
	rig.Must(t, err)
	return scale
}

// soakRounds counts rounds until there have been so many, the time is up or the test has failed. It never has too few to compare.
func soakRounds(t *testing.T, most int, limit time.Duration) iter.Seq[int] {
	const least = 5
	scale := soakScale(t)
	return func(yield func(int) bool) {
		round, began := 0, time.Now()
		more := func() bool {
			return round < least || float64(round) < scale*float64(most) && time.Since(began).Seconds() < scale*limit.Seconds()
		}
		for more() && !t.Failed() && yield(round) {
			round++
		}
		t.Logf("%d rounds in %s", round, time.Since(began).Round(time.Second))
	}
}

// leakWatch measures all that one daemon holds, after each round.
type leakWatch struct {
	t      *testing.T
	reins  *rig.Reins
	screen *rig.Screen // nil if the daemon has none
	held   map[string]rig.Samples
}

const memoryMeasure = "MB of memory"

// soakWithoutLeaks takes rounds beside the other tests that do, and compares the second fifth of them with the last.
func soakWithoutLeaks(t *testing.T, reins *rig.Reins, screen *rig.Screen, most int, round func(n int)) {
	w := leakWatch{t: t, reins: reins, screen: screen, held: map[string]rig.Samples{}}
	if screen != nil {
		rig.Must(t, screen.Conn.Use("X-Resource"))
	}
	for n := range soakRounds(t, most, 3*time.Minute) {
		round(n)
		w.measure()
	}
	if !t.Failed() {
		w.compare()
	}
}

func (w leakWatch) measure() {
	process := fmt.Sprint("/proc/", w.reins.Info.PID)
	descriptors, err := os.ReadDir(process + "/fd")
	rig.Must(w.t, err)
	now := map[string]float64{
		memoryMeasure: memoryMB(w.reins.Info.PID),
		"descriptors": float64(len(descriptors)),
		"processes":   float64(len(descendants(process))),
		"mounts":      float64(strings.Count(rig.MustRead(w.t, process+"/mountinfo"), "\n")),
		"kB of files": w.filesKB(),
	}
	if w.screen != nil {
		now["X resources"] = float64(resourcesOf(w.t, w.screen))
	}
	for name, amount := range now {
		w.held[name] = append(w.held[name], amount)
	}
}

// compare goes by the low points, as memory swings with the collector, and a round may still be clearing up.
func (w leakWatch) compare() {
	for _, name := range slices.Sorted(maps.Keys(w.held)) {
		all := w.held[name]
		fifth := len(all) / 5
		early, late := all[fifth:2*fifth].Percentile(5), all[len(all)-fifth:].Percentile(5)
		w.t.Logf("%s: %.0f, then %.0f", name, early, late)
		// The log opens more connections as it needs them, each with a cache, up to a limit.
		slack := cmp.Or(map[string]float64{memoryMeasure: 4, "descriptors": 4}[name], 1)
		// After a few rounds the heap and the log's caches are still filling.
		if warm := name != memoryMeasure || fifth >= 20; warm && late > 1.1*early+slack {
			w.t.Errorf("%s grew", name)
		}
	}
}

// descendants lists the folders in /proc of all that a process has started, also of those that it has yet to reap.
func descendants(process string) (found []string) {
	lists, _ := filepath.Glob(process + "/task/*/children")
	for _, list := range lists {
		for child := range strings.FieldsSeq(rig.ReadFile(list)) {
			found = append(append(found, "/proc/"+child), descendants("/proc/"+child)...)
		}
	}
	return found
}

// filesKB measures the temporary folder and the home, without the log, which is meant to grow.
func (w leakWatch) filesKB() (kB float64) {
	var temporary string
	for _, entry := range w.reins.Env {
		if folder, found := strings.CutPrefix(entry, "TMPDIR="); found {
			temporary = folder
		}
	}
	for _, folder := range []string{temporary, string(w.reins.Home)} {
		rig.Must(w.t, filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !strings.HasPrefix(info.Name(), "reins.db") { // what has just been removed takes no room
				kB += max(4, float64(info.Size())/1024)
			}
			return nil
		}))
	}
	return kB
}

// resourcesOf counts what all clients have made on the X server.
func resourcesOf(t *testing.T, screen *rig.Screen) (count int) {
	clients, err := res.QueryClients(screen.Conn.Conn).Reply()
	rig.Must(t, err)
	for _, client := range clients.Clients {
		owned, err := res.QueryClientResources(screen.Conn.Conn, client.ResourceBase).Reply()
		rig.Must(t, err)
		for _, kind := range owned.Types {
			count += int(kind.Count)
		}
	}
	return count
}
