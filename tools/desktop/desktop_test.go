package desktop_test

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"reins/tools/desktop"
)

func TestACharacterSurvivesBeingAKey(t *testing.T) {
	// The last two are also the values of the keys Return and Shift.
	for _, r := range "a ÿĀ世👋\uff0d\uffe1" {
		if key := desktop.KeyFor(r); !key.IsCharacter() || key.Rune() != r || key.Modifier() != 0 {
			t.Errorf("%q became the key %#x", r, key)
		}
	}
	if key := desktop.KeyFor('\n'); key != desktop.Return || key.IsCharacter() {
		t.Errorf("a line break became the key %#x", key)
	}
}

func TestCropUsesScreenCoordinates(t *testing.T) {
	picture := image.NewRGBA(image.Rect(-10, 20, 10, 30))
	picture.SetRGBA(-3, 25, color.RGBA{R: 1, G: 2, B: 3})
	got := desktop.FrameOf(picture).Crop(image.Rect(-4, 25, -2, 26)).Pix
	if want := []byte{0, 0, 0, 0, 3, 2, 1, 0}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWindowAtSkipsHiddenWindows(t *testing.T) {
	area := image.Rect(0, 0, 10, 10)
	windows := []desktop.Window{{ID: 1, Bounds: area, Hidden: true}, {ID: 2, Bounds: area}, {ID: 3, Bounds: area}}
	for point, want := range map[image.Point]desktop.WindowID{{5, 5}: 2, {10, 5}: desktop.NoWindow} {
		if got := desktop.WindowAt(windows, point).ID; got != want {
			t.Errorf("at %v: got window %d, want %d", point, got, want)
		}
	}
}

func TestRoleNamesAreNormalized(t *testing.T) {
	for name, want := range map[string]string{"PUSH_BUTTON": desktop.RoleButton, "Text Box": desktop.RoleField, "Tree_Item": "tree item"} {
		if got := desktop.Role(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
