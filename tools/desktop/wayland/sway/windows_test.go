//go:build linux

package sway

import (
	"encoding/json"
	"image"
	"slices"
	"testing"

	"reins/tools/desktop"
)

func TestWindowsAreListedFrontmostFirst(t *testing.T) {
	const tree = `{"nodes": [{
		"nodes": [
			{"id": 1, "pid": 10, "name": "Tiled", "app_id": "foot", "visible": true,
			 "rect": {"x": 100, "y": 50}, "window_rect": {"x": 2, "y": 20, "width": 300, "height": 200}},
			{"id": 2, "pid": 20, "fullscreen_mode": 1}],
		"floating_nodes": [{"id": 3, "pid": 30}, {"id": 4, "pid": 40, "window_properties": {"class": "XTerm"}}]}]}`
	var root node
	if err := json.Unmarshal([]byte(tree), &root); err != nil {
		t.Fatal(err)
	}
	windows := root.windows(image.Pt(100, 0))
	var order []desktop.WindowID
	for _, window := range windows {
		order = append(order, window.ID)
	}
	if !slices.Equal(order, []desktop.WindowID{2, 4, 3, 1}) {
		t.Fatalf("the order is %v", order)
	}
	if x11 := windows[1]; x11.App != "XTerm" || !x11.Hidden {
		t.Errorf("the X11 window is %+v", x11)
	}
	if want := (desktop.Window{ID: 1, PID: 10, Title: "Tiled", App: "foot", Bounds: image.Rect(2, 70, 302, 270)}); windows[3] != want {
		t.Errorf("the tiled window is %+v, want %+v", windows[3], want)
	}
}
