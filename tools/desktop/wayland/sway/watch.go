//go:build linux

package sway

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland/xkb"
)

var modifierNames = map[desktop.Key]string{desktop.Ctrl: "Control", desktop.Alt: "Mod1", desktop.Shift: "Shift", desktop.Super: "Mod4"}

// Watch reports the chords. Of the person's other input, sway tells nothing.
func (d *Display) Watch(seen func(desktop.Activity)) error {
	if _, err := ask[outcome](d.events, subscribe, `["binding", "workspace"]`); err != nil {
		return err
	}
	go func() {
		// A display that is no longer watched must not be driven either.
		defer d.Conn.Close()
		for {
			kind, data, err := d.events.receive()
			var event struct {
				Change  string
				Binding struct{ Command string }
			}
			if err != nil || json.Unmarshal(data, &event) != nil {
				return
			}
			var chord int
			if _, scanErr := fmt.Sscanf(event.Binding.Command, "nop reins %d", &chord); kind == bindingEvent && scanErr == nil && chord < len(d.reserved()) {
				seen(desktop.Activity{Kind: desktop.ChordPressed, Chord: d.reserved()[chord]})
			}
			// A reload of its settings drops every binding.
			if kind == workspaceEvent && event.Change == "reload" && d.rebind("bindsym") != nil {
				return
			}
		}
	}()
	return nil
}

func (d *Display) reserved() [][]desktop.Key {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.chords
}

// Reserve binds the chord, in place of any binding of the person's own.
func (d *Display) Reserve(chord []desktop.Key) (owned bool, err error) {
	d.mu.Lock()
	number := xkb.ChordIndex(&d.chords, chord)
	d.mu.Unlock()
	return false, d.bind("bindsym", number, chord)
}

func (d *Display) rebind(verb string) (err error) {
	for number, chord := range d.reserved() {
		if _, nameErr := xkb.Name(chord[len(chord)-1]); nameErr == nil {
			err = errors.Join(err, d.bind(verb, number, chord))
		}
	}
	return err
}

// bind covers every mode, a locked screen, and an application that has asked for all keys.
func (d *Display) bind(verb string, number int, chord []desktop.Key) error {
	key, err := xkb.Name(chord[len(chord)-1])
	if err != nil {
		return err
	}
	modes, err := ask[[]string](d.ipc, getBindingModes, "")
	for _, mode := range modes {
		for _, modifiers := range xkb.Supersets(chord) {
			var names []string
			for _, modifier := range modifiers {
				names = append(names, modifierNames[modifier])
			}
			command := fmt.Sprintf("mode %q %s --locked --inhibited --no-repeat %s", mode, verb, strings.Join(append(names, key), "+"))
			if verb == "bindsym" {
				command += fmt.Sprint(" nop reins ", number)
			}
			if err := d.ipc.run(command); err != nil {
				return err
			}
		}
	}
	return err
}
