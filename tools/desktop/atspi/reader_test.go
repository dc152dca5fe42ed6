package atspi

import (
	"image"
	"slices"
	"testing"

	"reins/tools/desktop"
)

var editor = desktop.Window{Title: "Editor", Bounds: image.Rect(100, 200, 900, 800)}

func topLevelAt(title string, bounds image.Rectangle) topLevel {
	return topLevel{Element: desktop.Element{Name: title, Bounds: bounds}}
}

func TestAnElementIsPlacedInScreenPixels(t *testing.T) {
	want := image.Rect(120, 240, 180, 260)
	for name, c := range map[string]struct{ window, element image.Rectangle }{
		"screen pixels":               {editor.Bounds, want},
		"a screen scaled by two":      {image.Rect(50, 100, 450, 400), image.Rect(60, 120, 90, 130)},
		"counted from the window":     {image.Rect(0, 0, 800, 600), image.Rect(20, 40, 80, 60)},
		"counted from its own shadow": {image.Rect(0, 0, 820, 620), image.Rect(30, 50, 90, 70)},
	} {
		if got := topLevelAt("Editor", c.window).mapping(editor).apply(c.element); got != want {
			t.Errorf("%s: the element is at %v, want %v", name, got, want)
		}
	}
}

func TestAWindowIsMatchedByItsPlaceAndTitle(t *testing.T) {
	match := topLevelAt("Editor", editor.Bounds.Add(image.Pt(0, 20)))
	for _, other := range []topLevel{topLevelAt("Other", editor.Bounds), topLevelAt("Editor", editor.Bounds.Add(image.Pt(300, 0)))} {
		if other.distance(editor) <= match.distance(editor) {
			t.Errorf("%s at %v is taken for the window", other.Name, other.Bounds)
		}
	}
}

func TestConcurrentMapKeepsTheOrder(t *testing.T) {
	var items []int
	for i := range 2*maxPending + 1 {
		items = append(items, i)
	}
	if got := concurrentMap(items, func(i int) []int { return []int{i} }); !slices.Equal(got, items) {
		t.Errorf("the results are %v", got)
	}
}
