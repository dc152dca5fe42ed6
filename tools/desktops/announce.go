package desktops

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// announcement is a file that the daemon removes when it starts.
func announcement(home string) string { return filepath.Join(home, "display.json") }

// Announce tells a running daemon of the display that this command was typed on. One
// that was started with no display, or in an earlier login, can then arm the chords there.
func Announce(home string) {
	address, err := locate(home)
	if err != nil || !address.standsAlone() || os.Getenv(privateVariable) != "" {
		return
	}
	data, _ := json.Marshal(address) // plain data cannot fail
	// If there is no home yet, this command is about to start the daemon with its own display.
	_ = os.WriteFile(announcement(home), data, 0o600)
}

// watchAnnounced arms the chords on an announced display. No task is ever given
// that display: the daemon's programs would not open their windows there.
func (d *System) watchAnnounced() {
	d.connecting.Lock()
	defer d.connecting.Unlock()
	if watched := d.announced.Load(); d.PersonSeat() != nil || watched != nil && !isGone(*watched) {
		return
	}
	d.closeAnnounced()
	var address address
	data, _ := os.ReadFile(announcement(d.options.Home)) // most often there is none
	if json.Unmarshal(data, &address) != nil {
		return
	}
	display, err := address.open(false)
	if err != nil {
		return
	}
	if display.Watch(d.options.Chords.Saw) != nil {
		display.Close()
		return
	}
	d.options.Chords.Arm(display)
	d.announced.Store(&display)
}

func (d *System) closeAnnounced() {
	if watched := d.announced.Swap(nil); watched != nil {
		(*watched).Close()
	}
}
