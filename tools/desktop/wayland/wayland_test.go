//go:build linux

package wayland

import (
	"image"
	"slices"
	"testing"
)

func TestTextIsPaddedToWholeWordsAndReadBack(t *testing.T) {
	for s, size := range map[string]int{"": 8, "abc": 8, "abcd": 12, "Grüße": 12} {
		encoded := text(s).data
		event := message{data: slices.Concat(encoded, number(7).data)}
		if len(encoded) != size || event.text() != s || event.number() != 7 {
			t.Errorf("%q is encoded as %v", s, encoded)
		}
	}
}

func TestMonitorsAreCountedFromTheCornerOfAllOfThem(t *testing.T) {
	c := &Conn{}
	c.outputs.list = []*output{{name: 1, area: image.Rect(0, 0, 800, 600)}, {name: 2, area: image.Rect(-400, -100, 0, 200)}, {name: 3}}
	monitors, _ := c.outputs.snapshot()
	if len(monitors) != 2 || monitors[0].area != image.Rect(400, 100, 1200, 700) || c.Origin() != image.Pt(-400, -100) || c.Bounds() != image.Rect(0, 0, 1200, 700) {
		t.Errorf("the monitors are %v, in %v from %v", monitors, c.Bounds(), c.Origin())
	}
	before := c.Layout()
	c.outputs.remove(2)
	if c.Layout() == before || c.Bounds() != image.Rect(0, 0, 800, 600) {
		t.Errorf("after a monitor was unplugged, the layout is %d and the screen %v", c.Layout(), c.Bounds())
	}
}
