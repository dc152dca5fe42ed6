//go:build chores

package chores

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

const (
	// pixelsPerToken is from Anthropic's guide to vision. bytesPerToken is a rule of thumb.
	pixelsPerToken, bytesPerToken = 750, 4
	ringTime                      = 300 * time.Millisecond
)

// cuaPauses are tried in turn, and only the first with which cua-driver gets a chore right is counted.
var cuaPauses = []time.Duration{0, 125 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond, time.Second, 2 * time.Second, 4 * time.Second}

// cost is what a client has waited for, and what it got back. A result's structured copy is not counted.
type cost struct {
	calls, pictures, pixels, textBytes int
	waited                             time.Duration
}

func (c cost) tokens() float64 {
	return float64(c.pixels)/pixelsPerToken + float64(c.textBytes)/bytesPerToken
}

func (c cost) report(b *testing.B) {
	b.ReportMetric(c.waited.Seconds(), "s")
	b.ReportMetric(float64(c.calls), "calls")
	b.ReportMetric(float64(c.pictures), "pictures")
	b.ReportMetric(float64(c.textBytes), "text-bytes")
	b.ReportMetric(c.tokens(), "tokens")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkChores has reins and cua-driver do each chore on a new desktop, from the application's launch to a look that confirms the outcome.
// Both look at the same points: after each turn, as a model does that is new to the application, or only at the end, as one that knows it.
func BenchmarkChores(b *testing.B) {
	for _, c := range []struct {
		name    string
		prepare func(folder) chore
	}{{"calc", calcChore}, {"writer", writerChore}, {"thunar", thunarChore}, {"firefox", firefoxChore}, {"terminal", terminalChore}} {
		for _, way := range []struct {
			name         string
			turnsPerLook int
		}{{"new", 1}, {"known", 100}} {
			b.Run(c.name+"/"+way.name, func(b *testing.B) { compare(b, c.prepare, way.turnsPerLook) })
		}
	}
}

// compare gives cua-driver's costs also as multiples of ours, with our median time if -count repeats the runs.
func compare(b *testing.B, prepare func(folder) chore, turnsPerLook int) {
	var ours cost
	var lessRings rig.Samples
	b.Run("reins", func(b *testing.B) {
		o := newOffice(b, prepare)
		c, rings := o.reins(), 0
		for turns := range slices.Chunk(o.turns, turnsPerLook) {
			rings += c.runReins(turns)
		}
		rig.Equal(b, "the outcome", o.outcome(), o.want)
		ours, lessRings = c.cost, append(lessRings, (c.waited-time.Duration(rings)*ringTime).Seconds())
		ours.report(b)
		b.ReportMetric(lessRings[len(lessRings)-1], "s-less-rings")
	})
	pauses := cuaPauses
	b.Run("cua", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for ; len(pauses) > 0; pauses = pauses[1:] {
			theirs, err := tryCua(b, prepare, turnsPerLook, pauses[0])
			if err != nil {
				b.Logf("with pauses of %s: %.200q", pauses[0], err)
				continue
			}
			theirs.report(b)
			b.ReportMetric(float64(pauses[0].Milliseconds()), "ms-pause")
			if lessRings != nil {
				b.ReportMetric(float64(theirs.calls)/float64(ours.calls), "x-calls")
				b.ReportMetric(theirs.tokens()/ours.tokens(), "x-tokens")
				b.ReportMetric(theirs.waited.Seconds()/lessRings.Percentile(50), "x-time-less-rings")
			}
			return
		}
		b.ReportMetric(1, "failed")
		pauses = cuaPauses
	})
}

// runReins does some turns in one batch, and then the last one's look. It returns the number of clicks, each of which has a ring.
func (c *client) runReins(turns []turn) (rings int) {
	var steps []string
	for _, turn := range turns {
		steps = append(steps, turn.steps...)
	}
	last, look := turns[len(turns)-1], "window"
	if last.read != "" {
		steps, look = append(steps, last.read), "none"
	}
	rig.Contains(c.t, c.batch(look, steps...), last.shows...)
	return strings.Count(strings.Join(steps, ""), `{"click":`)
}

// tryCua has cua-driver do a chore on a desktop that ends with the try.
func tryCua(b *testing.B, prepare func(folder) chore, turnsPerLook int, pause time.Duration) (cost, error) {
	try := &scope{TB: b}
	defer try.end()
	o := newOffice(try, prepare)
	c := connect(try, o.screen.CuaDriver())
	for turns := range slices.Chunk(o.turns, turnsPerLook) {
		if err := c.runCua(turns, pause); err != nil {
			c.keep("failed", o.screen.Image())
			return cost{}, err
		}
	}
	if outcome := o.outcome(); outcome != o.want {
		return cost{}, fmt.Errorf("the outcome is %s", outcome)
	}
	return c.cost, nil
}

// scope is a part of a benchmark that has its own cleanups.
type scope struct {
	testing.TB
	cleanups []func()
}

func (s *scope) Cleanup(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

func (s *scope) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

// BenchmarkToolLists sizes what a client sends its model with every request: each tool's name, description and arguments.
func BenchmarkToolLists(b *testing.B) {
	o := newOffice(b, terminalChore)
	for name, c := range map[string]*client{"reins": o.reins(), "cua": connect(b, o.screen.CuaDriver())} {
		list, err := c.session.ListTools(b.Context(), nil)
		rig.Must(b, err)
		size := 0
		for _, tool := range list.Tools {
			schema, err := json.Marshal(tool.InputSchema)
			rig.Must(b, err)
			size += len(tool.Name) + len(tool.Description) + len(schema)
		}
		b.ReportMetric(float64(len(list.Tools)), "tools-"+name)
		b.ReportMetric(float64(size)/bytesPerToken, "tokens-"+name)
	}
	b.ReportMetric(0, "ns/op")
}
