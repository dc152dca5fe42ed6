package daemon

import (
	"reins/tools/desktop"
	"reins/ui/settings"
)

func (d *daemon) newSettings() *settings.Service {
	return &settings.Service{Home: d.Home, Keys: d.keys, ReplaceChords: d.replaceChords, ClaimProfile: d.runner.ClaimProfile}
}

func (d *daemon) replaceChords(chords []string, save func() error) error {
	var watcher desktop.Watcher
	if person := d.desktops.PersonSeat(); person != nil {
		watcher = person.Desktop().(desktop.Watcher)
	}
	return d.hotkey.Replace(chords, watcher, save)
}
