//go:build linux

package gnome

import (
	"context"
	"errors"
	"sync"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland/portal"
	"reins/tools/desktop/wayland/xkb"
)

// shortcutMask is Ctrl, Alt and Super.
const shortcutMask = 4 | 8 | 64

// person tracks the person's input. GNOME shows only the pointer's position and the
// held modifiers, and only when an action asks for them.
type person struct {
	mu      sync.Mutex
	seen    func(desktop.Activity) // nil until Watch
	held    uint32                 // the modifiers that reins holds
	own     uint32                 // those, and those whose release may not have arrived yet
	holding bool
}

type state struct {
	portal.Position
	Modifiers uint32
	Focus     desktop.WindowID
}

// state reads the pointer, the modifiers and the focus, and reports to the watcher any change that reins did not make.
func (d *Display) state() (state, error) {
	var own uint32
	d.person.update(func() { own = d.person.own })
	now, err := ask[state](context.Background(), d, "state")
	p := &d.person
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil || p.seen == nil {
		return now, err
	}
	if d.MovedByPerson(now.Position) {
		p.seen(desktop.Activity{Kind: desktop.Motion})
	}
	if holds := now.Modifiers&shortcutMask&^(own|p.own) != 0; holds != p.holding {
		activity := desktop.Activity{Kind: desktop.KeyUp, Key: desktop.Ctrl, Focus: now.Focus}
		p.holding = holds
		if holds {
			activity.Kind = desktop.KeyDown
			go d.awaitRelease()
		}
		p.seen(activity)
	}
	return now, nil
}

func (d *Display) awaitRelease() {
	for holding := true; holding; time.Sleep(20 * time.Millisecond) {
		if _, err := d.state(); err != nil {
			return
		}
		d.person.update(func() { holding = d.person.holding })
	}
}

func (p *person) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (d *Display) where() (portal.Position, error) {
	now, err := d.state()
	return now.Position, err
}

// Focused returns the window that keys go to, and none while the shell itself takes them.
func (d *Display) Focused() (desktop.WindowID, error) {
	now, err := d.state()
	return now.Focus, err
}

// Watch reports the chords, and what state sees.
func (d *Display) Watch(seen func(desktop.Activity)) error {
	d.person.update(func() { d.person.seen = seen })
	d.Bus.Listen(helperPath, helperName+".Chord", func(body []any) {
		d.mu.Lock()
		chords := d.chords
		d.mu.Unlock()
		if number, ok := body[0].(uint32); ok && int(number) < len(chords) {
			seen(desktop.Activity{Kind: desktop.ChordPressed, Chord: chords[number]})
		}
	})
	return nil
}

var modifierNames = map[desktop.Key]string{desktop.Ctrl: "<Control>", desktop.Alt: "<Alt>", desktop.Shift: "<Shift>", desktop.Super: "<Super>"}

// Reserve has the shell bind the chord.
func (d *Display) Reserve(chord []desktop.Key) (owned bool, err error) {
	key, err := xkb.Name(chord[len(chord)-1])
	if err != nil {
		return false, err
	}
	var accelerators []string
	for _, modifiers := range xkb.Supersets(chord) {
		names := ""
		for _, modifier := range modifiers {
			names += modifierNames[modifier]
		}
		accelerators = append(accelerators, names+key)
	}
	d.mu.Lock()
	number := xkb.ChordIndex(&d.chords, chord)
	d.mu.Unlock()
	if bound, err := ask[bool](context.Background(), d, "bind", number, accelerators); err != nil || bound {
		return false, err
	}
	return false, errors.New("GNOME has bound it itself, and `reins doctor --fix` frees it")
}
