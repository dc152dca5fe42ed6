package intake

import (
	"fmt"
	"os"
	"strings"
)

// Quirks are the faults of an application's toolkit that typing must avoid.
type Quirks struct {
	// ReversesKeys is GTK 4 with IBus. It takes the next key while it waits for IBus's answer to one, so keys that arrive together come out backwards.
	ReversesKeys bool
	// MergesRepeats is Firefox with an input method. It takes two presses of one key in one millisecond for the same event.
	MergesRepeats bool
	// BuffersText is LibreOffice. It keeps characters back for a timer, but inserts one beyond U+FFFF at once, ahead of them.
	BuffersText bool
	// ShortCharacters is Java, which keeps 16 bits of a key's character. It takes a longer one as two surrogates.
	ShortCharacters bool
}

// QuirksOf goes by the libraries that a process has loaded. It finds none on a system without /proc.
func QuirksOf(pid int, hasInputMethod bool) Quirks {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // another user's cannot be read
	loaded := func(library string) bool { return strings.Contains(string(maps), "/"+library) }
	return Quirks{
		ReversesKeys:    hasInputMethod && loaded("libgtk-4."),
		MergesRepeats:   hasInputMethod && loaded("libxul."),
		BuffersText:     loaded("libvclplug_"),
		ShortCharacters: loaded("libawt_xawt."),
	}
}
