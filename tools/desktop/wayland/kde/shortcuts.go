//go:build linux

package kde

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland/portal"
	"reins/tools/desktop/wayland/xkb"
)

// The chords are bound in KDE's own service. The GlobalShortcuts portal would open System Settings
// at each start, and takes one set of modifiers for a chord where reins may be holding another.
const (
	accelName     = "org.kde.KGlobalAccel"
	componentName = "reins"
	// unsavedPrefix begins the name of a shortcut that KDE keeps out of the person's settings.
	unsavedPrefix = "_k_session:"
)

// The kinds of shortcut.
const (
	chordKind = "chord"
	looseKind = "loose"
	probeKind = "probe"
)

const (
	// probeCode is a key that every layout has and no application uses, XF86Finance, and probeKey is Qt's number for it.
	probeCode = 219
	probeKey  = 0x010000c3
	// looseFor is how long the chords stay loose after a change of layout.
	looseFor = 3 * time.Second
)

var errNoShortcuts = errors.New("KDE would not hear the stop chord just now, so reins sends nothing: " +
	"the window in front may have taken all shortcuts, as a virtual machine does")

// modifiers is a set of Qt's, counted from its lowest bit.
type modifiers uint32

const allModifiers modifiers = 15

var modifierOf = map[desktop.Key]modifiers{desktop.Shift: 1, desktop.Ctrl: 2, desktop.Alt: 4, desktop.Super: 8}

func (m modifiers) with(key int32) int32 { return int32(m)<<25 | key }

var qtKeys = map[desktop.Key]int32{
	desktop.Escape: 0, desktop.Tab: 1, desktop.Backspace: 3, desktop.Return: 4, desktop.Insert: 6, desktop.Delete: 7,
	desktop.Pause: 8, desktop.Print: 9, desktop.Home: 0x10, desktop.End: 0x11, desktop.ScrollLock: 0x26,
}

// qtKey is for a key that xkb.Name knows.
func qtKey(key desktop.Key) int32 {
	const special, f1 = 0x01000000, 0x30
	if number, listed := qtKeys[key]; listed {
		return special + number
	} else if key >= desktop.F1 {
		return special + f1 + int32(key-desktop.F1)
	} else if key >= 'a' {
		return int32(key - 'a' + 'A')
	}
	return int32(key)
}

type shortcuts struct {
	probing sync.Mutex
	probes  chan modifiers

	// binding orders the changes. The listener must never wait for it.
	binding sync.Mutex
	loose   *time.Timer // nil unless the chords are loose

	mu     sync.Mutex
	chords [][]desktop.Key
	names  map[string]bool // all that KDE has been told of
}

func (s *shortcuts) reserved() [][]desktop.Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chords
}

func accel(bus *portal.Bus) dbus.BusObject {
	return bus.Object("org.kde.kglobalaccel", "/kglobalaccel")
}

// bind gives a shortcut its keys, and reports whether all of them were free.
func (d *Display) bind(kind string, number int, title string, combinations []int32) (free bool, err error) {
	type sequence struct{ Keys []int32 }
	const presentAndAsGiven = uint32(2 | 4)
	name := fmt.Sprint(unsavedPrefix, kind, " ", number)
	d.shortcuts.mu.Lock()
	d.shortcuts.names[name] = true
	d.shortcuts.mu.Unlock()
	var wanted, bound []sequence
	for _, combination := range combinations {
		wanted = append(wanted, sequence{[]int32{combination, 0, 0, 0}})
	}
	id := []string{componentName, name, componentName, title}
	err = accel(d.bus).Call(accelName+".doRegister", 0, id).Err
	if err == nil {
		err = accel(d.bus).Call(accelName+".setShortcutKeys", 0, id, wanted, presentAndAsGiven).Store(&bound)
	}
	bound = slices.DeleteFunc(bound, func(s sequence) bool { return len(s.Keys) == 0 || s.Keys[0] == 0 })
	return len(bound) == len(wanted), kwinError(err)
}

func (d *Display) dropShortcuts(bus *portal.Bus) {
	d.shortcuts.mu.Lock()
	defer d.shortcuts.mu.Unlock()
	for name := range d.shortcuts.names {
		accel(bus).Go(accelName+".unregister", dbus.FlagNoReplyExpected, nil, componentName, name)
	}
}

func (d *Display) listenForShortcuts() error {
	const path, component = "/component/" + componentName, "org.kde.kglobalaccel.Component"
	s := &d.shortcuts
	s.mu.Lock()
	s.probes, s.names = make(chan modifiers, 1), map[string]bool{}
	s.mu.Unlock()
	d.bus.Listen(path, component+".globalShortcutPressed", d.onShortcut)
	// A chord that was changed in System Settings is armed afresh by the next display.
	d.bus.Listen("/kglobalaccel", accelName+".yourShortcutsChanged", func(body []any) {
		if id, _ := body[0].([]string); len(id) > 0 && id[0] == componentName {
			d.Conn.Close()
		}
	})
	err := errors.Join(d.bus.AddMatchSignal(dbus.WithMatchObjectPath(path), dbus.WithMatchMember("globalShortcutPressed")),
		d.bus.AddMatchSignal(dbus.WithMatchInterface(accelName), dbus.WithMatchMember("yourShortcutsChanged")))
	for held := modifiers(0); held <= allModifiers && err == nil; held++ {
		var free bool
		free, err = d.bind(probeKind, int(held), "Check of the stop chord", []int32{held.with(probeKey)})
		if err == nil && !free {
			err = errors.New("a KDE shortcut has the Finance key, by which reins checks its stop chord: free it in System Settings")
		}
	}
	return err
}

func (d *Display) onShortcut(body []any) {
	var component, name, kind string
	var when int64
	var number uint
	if dbus.Store(body, &component, &name, &when) != nil {
		return
	}
	_, _ = fmt.Sscanf(name, unsavedPrefix+"%s %d", &kind, &number) // any other has no kind
	switch chords := d.shortcuts.reserved(); {
	case kind == probeKind && len(d.shortcuts.probes) == 0:
		d.shortcuts.probes <- modifiers(number)
	case (kind == chordKind || kind == looseKind) && number < uint(len(chords)):
		d.report(desktop.Activity{Kind: desktop.ChordPressed, Chord: chords[number]})
	}
}

// Reserve binds the chord, with each set of modifiers that reins may be holding.
func (d *Display) Reserve(chord []desktop.Key) (owned bool, err error) {
	last := chord[len(chord)-1]
	if _, err := xkb.Name(last); err != nil {
		return false, err
	}
	var combinations []int32
	for _, set := range xkb.Supersets(chord) {
		var held modifiers
		for _, key := range set {
			held |= modifierOf[key]
		}
		combinations = append(combinations, held.with(qtKey(last)))
	}
	s := &d.shortcuts
	s.mu.Lock()
	number := xkb.ChordIndex(&s.chords, chord)
	s.mu.Unlock()
	// A reins that was killed may have left it loose.
	_, err = d.bind(looseKind, number, "", nil)
	if free, fault := d.bind(chordKind, number, "Stop everything", combinations); err != nil || fault != nil || free {
		return false, errors.Join(err, fault)
	}
	return false, errors.New("a KDE shortcut has it: run `reins doctor --fix`, or free it in System Settings")
}

// probe presses a key that KWin keeps from applications and reports as a shortcut. That shows that
// the chord would be heard, and which modifiers are down: KWin tells a program neither.
func (d *Display) probe() error {
	s := &d.shortcuts
	s.probing.Lock()
	defer s.probing.Unlock()
	if len(s.probes) > 0 {
		<-s.probes
	}
	own := d.keyboard.modifiers()
	if err := errors.Join(d.remote.Key(probeCode, true), d.remote.Key(probeCode, false)); err != nil {
		return err
	}
	held, err := awaitAnswer(d, s.probes, errNoShortcuts)
	if held&^own != 0 {
		// Their release cannot be seen, so the action looks again when it is let go on.
		d.report(desktop.Activity{Kind: desktop.KeyDown, Key: desktop.Ctrl})
		d.report(desktop.Activity{Kind: desktop.KeyUp, Key: desktop.Ctrl})
	}
	return err
}

// canLoosen is false for a chord whose last key may occur in typed text.
func canLoosen(chord []desktop.Key) bool {
	last := chord[len(chord)-1]
	_, unknown := xkb.Name(last)
	return unknown == nil && !last.IsCharacter() && last != desktop.Return && last != desktop.Tab
}

// loosen is called before a change of layout, at which KWin forgets the modifiers that the person holds.
// For looseFor, a chord's last key then stops reins with any modifier but Shift alone, and Esc even with none.
func (d *Display) loosen() (err error) {
	s := &d.shortcuts
	s.binding.Lock()
	defer s.binding.Unlock()
	if s.loose != nil && s.loose.Stop() {
		s.loose.Reset(looseFor)
		return nil
	}
	for number, chord := range s.reserved() {
		var combinations []int32
		last := chord[len(chord)-1]
		for held := modifiers(0); held <= allModifiers && canLoosen(chord); held++ {
			if last == desktop.Escape || held&^modifierOf[desktop.Shift] != 0 {
				combinations = append(combinations, held.with(qtKey(last)))
			}
		}
		_, fault := d.bind(looseKind, number, "Stop everything, just after a change of layout", combinations)
		err = errors.Join(err, fault)
	}
	var timer *time.Timer
	timer = time.AfterFunc(looseFor, func() { d.tightenIf(func() bool { return s.loose == timer }) })
	s.loose = timer
	return err
}

// tightenBefore ends the effect of loosen before reins presses a chord's last key, which would otherwise stop reins itself.
func (d *Display) tightenBefore(key desktop.Key) {
	if slices.ContainsFunc(d.shortcuts.reserved(), func(chord []desktop.Key) bool { return chord[len(chord)-1] == key && canLoosen(chord) }) {
		d.tightenIf(func() bool { return d.shortcuts.loose != nil })
	}
}

func (d *Display) tightenIf(due func() bool) {
	s := &d.shortcuts
	s.binding.Lock()
	defer s.binding.Unlock()
	if !due() {
		return
	}
	s.loose.Stop()
	s.loose = nil
	for number := range s.reserved() {
		_, _ = d.bind(looseKind, number, "", nil) // a loss shows in the next call
	}
}
