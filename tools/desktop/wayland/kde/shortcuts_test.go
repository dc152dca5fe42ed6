//go:build linux

package kde

import (
	"testing"

	"reins/tools/desktop"
)

func TestChordsGetQtsNumbers(t *testing.T) {
	const qtControlAndAlt = 0x04000000 | 0x08000000
	held := modifierOf[desktop.Ctrl] | modifierOf[desktop.Alt]
	for key, want := range map[desktop.Key]int32{desktop.Escape: 0x01000000, desktop.Pause: 0x01000008, desktop.F1 + 11: 0x0100003b, 'q': 'Q', '7': '7'} {
		if got := held.with(qtKey(key)); got != qtControlAndAlt|want {
			t.Errorf("the key %#x gave %#x", key, got)
		}
	}
}

func TestAChordThatEndsInAKeyOfTextIsNeverLoosened(t *testing.T) {
	for key, want := range map[desktop.Key]bool{desktop.Escape: true, desktop.F1: true, 'q': false, desktop.Return: false, desktop.Tab: false} {
		if got := canLoosen([]desktop.Key{desktop.Ctrl, key}); got != want {
			t.Errorf("the key %#x gave %t", key, got)
		}
	}
}
