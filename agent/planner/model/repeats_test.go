package model

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"reins/agent/planner"
	"reins/tools/desktop"
	"reins/tools/picture"
)

// moment is what a test's screen is drawn from.
type moment struct {
	turn             int
	now, sinceAction time.Duration
}

type canvas struct{ *image.RGBA }

// digit stands for a glyph: an area that has a look of its own for each value.
func (c canvas) digit(x, y, value int) { c.fill(image.Rect(x, y, x+7, y+10), value) }

func (c canvas) fill(area image.Rectangle, value int) {
	draw.Draw(c, area, image.NewUniform(color.Gray{Y: uint8(1 + value)}), image.Point{}, draw.Src)
}

func (c canvas) clock(m moment) {
	seconds := 52 + int(m.now.Seconds())
	c.digit(272, 5, seconds/60)
	c.digit(284, 5, seconds%60/10)
	c.digit(292, 5, seconds%10)
}

func clickAt(x int) string { return fmt.Sprintf(`{"x":%d,"y":9}`, x) }

func sameClick(int) string { return clickAt(100) }

// turnsUntilAsked returns 0 if the person is not asked within 30 turns.
func turnsUntilAsked(t *testing.T, thinking time.Duration, args func(turn int) string, paint func(canvas, moment)) (asked int) {
	synctest.Test(t, func(t *testing.T) {
		start, acted, turn := time.Now(), time.Now(), 0
		seen := repeats{snapshot: func(_ context.Context, snapshot picture.Snapshot) (picture.Snapshot, error) {
			screen := canvas{image.NewRGBA(image.Rect(0, 0, 320, 200))}
			paint(screen, moment{turn, time.Since(start), time.Since(acted)})
			snapshot.Take(desktop.FrameOf(screen.RGBA))
			return snapshot, nil
		}}
		for turn = 1; turn <= 30 && asked == 0; turn++ {
			time.Sleep(thinking)
			acted = time.Now()
			count, err := seen.add(t.Context(), []decodedCall{decodeCall(planner.Call{Tool: "click", Args: []byte(args(turn))})}, "")
			if err != nil {
				t.Fatal(err)
			}
			if count >= askAfter {
				asked = turn
			}
		}
	})
	return asked
}

func TestCirclesAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		args  func(int) string
		paint func(canvas, moment)
		want  int
	}{
		"the same click":      {sameClick, func(canvas, moment) {}, 5},
		"clicks 1 px apart":   {func(turn int) string { return clickAt(100 + turn) }, func(canvas, moment) {}, 5},
		"the same in a batch": {func(turn int) string { return `{"steps":[{"click":` + clickAt(turn) + `}]}` }, func(canvas, moment) {}, 5},
		"two in turn":         {func(turn int) string { return clickAt(turn % 2 * 100) }, func(canvas, moment) {}, 6},
		"under a clock":       {func(turn int) string { return clickAt(100 + turn) }, canvas.clock, 5},
		"a switch, and a clock": {sameClick, func(c canvas, m moment) {
			c.clock(m)
			c.digit(50, 50, m.turn%2)
		}, 6},
		"the end of a page": {sameClick, func(c canvas, m moment) {
			c.clock(m)
			c.fill(image.Rect(0, 40, 200, 200), min(m.turn, 10))
		}, 14},
	} {
		for _, thinking := range []time.Duration{400 * time.Millisecond, 7 * time.Second, 25 * time.Second} {
			if got := turnsUntilAsked(t, thinking, c.args, c.paint); got != c.want {
				t.Errorf("%s, at %v a turn: asked after %d turns, want %d", name, thinking, got, c.want)
			}
		}
	}
}

func TestProgressIsNoCircle(t *testing.T) {
	for name, paint := range map[string]func(canvas, moment){
		"a counter":              func(c canvas, m moment) { c.digit(50, 50, m.turn) },
		"a counter by the clock": func(c canvas, m moment) { c.digit(292, 20, m.turn) },
		"a page that scrolls":    func(c canvas, m moment) { c.fill(image.Rect(0, 40, 200, 200), m.turn) },
		"a counter that loads first": func(c canvas, m moment) {
			states := []int{m.turn - 1, 200, m.turn}
			c.digit(50, 50, states[min(2, m.sinceAction/(400*time.Millisecond))])
		},
		"text at a block cursor": func(c canvas, m moment) {
			c.fill(image.Rect(20, 50, 20+m.turn, 60), 9)
			c.digit(20+m.turn, 50, int(m.now/(500*time.Millisecond))%2)
		},
	} {
		withClock := func(c canvas, m moment) {
			paint(c, m)
			c.clock(m)
		}
		for _, paint := range []func(canvas, moment){paint, withClock} {
			if got := turnsUntilAsked(t, 3*time.Second, sameClick, paint); got != 0 {
				t.Errorf("%s: asked after %d turns", name, got)
			}
		}
	}
}

func TestOnlyCoordinatesMayDifferALittle(t *testing.T) {
	calls := []string{`{"element":1}`, `{"element":2}`, `{"element":{"name":"a"}}`, `{"x":1}`, `{"x":40}`, `{"x":1,"count":2}`, `{"path":[[1,2]]}`, `{"path":"a"}`, ``}
	for i, args := range calls {
		first := slices.IndexFunc(calls, func(other string) bool {
			return decodeCall(planner.Call{Args: []byte(args)}).like(decodeCall(planner.Call{Args: []byte(other)}))
		})
		if first != i {
			t.Errorf("%s is taken for %s", args, calls[first])
		}
	}
}
