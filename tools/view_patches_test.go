package tools

import (
	"image"
	"math"
	"testing"
)

func TestAPictureInPatchesIsOneThatOllamaDoesNotEnlarge(t *testing.T) {
	for _, screen := range []image.Point{{1920, 1080}, {3440, 1440}, {5120, 1440}, {1024, 768}, {1080, 1920}, {300, 20}} {
		shot := NewView(screen, PixelsBy28).Shot
		stretch := float64(shot.X*screen.Y) / float64(shot.Y*screen.X)
		if shot.X%28 != 0 || shot.Y%28 != 0 || shot.X*shot.Y < 1024*28*28 || math.Abs(stretch-1) > 0.05 {
			t.Errorf("a screen of %v gets a picture of %v", screen, shot)
		}
	}
}
