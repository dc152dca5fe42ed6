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

func TestAPageIsPlacedAtEveryScale(t *testing.T) {
	for _, scale := range []float64{0.9, 1, 106.0 / 96, 1.25, 1.4, 2} {
		own := mapping{scale: 1 / scale}.apply(editor.Bounds)
		want := image.Rect(700, 700, 720, 716)
		button := &part{Element: desktop.Element{Bounds: want}}
		page := &part{Element: desktop.Element{Role: rolePage, Bounds: editor.Bounds}, children: []*part{button}}
		window := &part{Element: desktop.Element{Role: "filler", Bounds: own}, children: []*part{page}}
		window.place(topLevel{toolkit: toolkitChromium, Element: desktop.Element{Bounds: own}}.mapping(editor), everywhere, false)
		if button.Bounds != want {
			t.Errorf("at %.2f it is at %v, want %v", scale, button.Bounds, want)
		}
	}
}

func TestACellsAddressIsReadAsItIsWritten(t *testing.T) {
	for address, want := range map[string]cell{"A1": {0, 0}, "Z9": {8, 25}, "AA10": {9, 26}, "XFD1048576": {1048575, 16383}} {
		if got, ok := parseAddress("Cell " + address); !ok || got != want || want.address() != address {
			t.Errorf("%s is %v, and %v is %s", address, got, want, want.address())
		}
	}
}

func TestChildrenAreWovenIntoTheirParentsText(t *testing.T) {
	words := func(text string) passage {
		return passage{role: desktop.RoleLabel, text: text, inline: true, leaf: true}
	}
	link := passage{role: "link", text: "terms", inline: true, leaf: true}
	for browser, children := range map[string][]passage{"Firefox": {link}, "Chromium": {words("Read the "), link, words(" first.")}} {
		if got := weave("Read the "+embedded+" first.", children); got != "Read the terms first." {
			t.Errorf("%s: %q", browser, got)
		}
	}
}
