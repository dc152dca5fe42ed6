package computer

import (
	"slices"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/keys"
)

func (wait) Prepares()  {}
func (focus) Prepares() {}
func (move) Prepares()  {}

func (t typeText) Parts() int {
	text, _ := tools.Typeable(t.Text) // Check has passed it
	return len(text)
}

func (t typeText) Part(from, to int) tools.Action {
	text, _ := tools.Typeable(t.Text)
	t.Text = string(text[from:to])
	return t
}

// Parts is 0 for a held key, as its last press may have been cut short.
func (k key) Parts() int {
	if k.HoldMS > 0 {
		return 0
	}
	return orOne(k.Repeat)
}

func (k key) Part(from, to int) tools.Action {
	k.Repeat = new(to - from)
	return k
}

func (s scroll) Parts() int { return abs(s.DY) + abs(s.DX) }

// Part counts the notches up or down first, as they are sent.
func (s scroll) Part(from, to int) tools.Action {
	vertical := abs(s.DY)
	s.DY = withSignOf(s.DY, min(to, vertical)-min(from, vertical))
	s.DX = withSignOf(s.DX, max(to, vertical)-max(from, vertical))
	return s
}

func abs(n int) int { return max(n, -n) }

func withSignOf(signed, n int) int {
	if signed < 0 {
		return -n
	}
	return n
}

// LeavesPage is true of the desktop's own chords, and of those with which browsers open, close and switch tabs and windows.
func (k key) LeavesPage() bool {
	chord, _ := keys.Parse(k.Keys)
	tabKeys := []desktop.Key{'t', 'n', 'w', desktop.Tab, desktop.PageUp, desktop.PageDown}
	withCtrl := slices.ContainsFunc(chord, func(key desktop.Key) bool { return key.Modifier() == desktop.Ctrl })
	return leavesApplication(chord) || withCtrl && slices.Contains(tabKeys, chord[len(chord)-1])
}
