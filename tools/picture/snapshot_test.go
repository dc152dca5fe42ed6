package picture

import (
	"image"
	"testing"

	"reins/tools/desktop"
)

func TestSnapshotsShareTheRowsThatHaveNotChanged(t *testing.T) {
	frame := desktop.Frame{Area: image.Rect(0, 0, 10, 10), Pix: make([]byte, 4*10*10)}
	var before Snapshot
	before.Take(frame)
	frame.Pix[4*(3*10+7)] = 1
	after := before
	after.Take(frame)

	for y, row := range after.rows {
		if shared := row == before.rows[y]; shared != (y != 3) {
			t.Errorf("row %d: shared is %t", y, shared)
		}
	}
	if share := after.ChangedShare(before); share != 0.01 {
		t.Errorf("%v of the screen has changed", share)
	}
	over, beside := []image.Rectangle{image.Rect(7, -2, 30, 4)}, []image.Rectangle{image.Rect(0, 0, 7, 10)}
	if after.Hash(over) != before.Hash(over) || after.Hash(beside) == before.Hash(beside) || after.Hash(nil) == before.Hash(nil) {
		t.Error("the hashes must differ unless the changed pixel is ignored")
	}
}
