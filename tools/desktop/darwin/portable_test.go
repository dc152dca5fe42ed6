//go:build unix

package darwin

import (
	"image"
	"os"
	"path/filepath"
	"testing"
)

func TestAnAreaAcrossTwoMonitorsIsPutTogetherTheRightWayUp(t *testing.T) {
	main, aboveLeft, area := image.Rect(0, 0, 1000, 800), image.Rect(-200, -600, 600, 0), image.Rect(-50, -100, 150, 30)
	for _, c := range []struct {
		monitor        image.Rectangle
		source, target rect
	}{
		{main, rect{0, 0, 150, 30}, rect{50, 0, 150, 30}},
		{aboveLeft, rect{150, 500, 200, 100}, rect{0, 30, 200, 100}},
	} {
		if source, target, shows := partOn(c.monitor, area); !shows || source != c.source || target != c.target {
			t.Errorf("on %v: got %v to %v, want %v to %v", c.monitor, source, target, c.source, c.target)
		}
	}
	if _, _, shows := partOn(rect{1000, 0, 800, 600}.rectangle(), area); shows {
		t.Error("a monitor beside the area shows some of it")
	}
}

func TestABundleIsRenewedFromItselfAndSparesAStrangers(t *testing.T) {
	dir := t.TempDir()
	program, bundle := filepath.Join(dir, "reins"), Bundle(filepath.Join(dir, "Applications", "reins.app"))
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(program, []byte("the program"), 0o700))
	must(bundle.Write(program))
	must(bundle.Write(bundle.Program()))
	if content, _ := os.ReadFile(bundle.Program()); string(content) != "the program" {
		t.Errorf("the bundle's program is %q", content)
	}
	must(bundle.Remove())
	must(bundle.Remove())

	must(os.MkdirAll(filepath.Dir(bundle.Program()), 0o700))
	must(os.WriteFile(bundle.Program(), []byte("a stranger"), 0o700))
	err := bundle.Write(program)
	if content, _ := os.ReadFile(bundle.Program()); err == nil || string(content) != "a stranger" {
		t.Errorf("a stranger's program became %q, with error %v", content, err)
	}
}
