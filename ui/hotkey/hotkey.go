// Package hotkey turns the stop chords into a stop, whichever window has the
// keyboard and whatever reins itself is holding down.
package hotkey

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"reins/tools/desktop"
	"reins/tools/keys"
)

// releaseGraceMS is how long, in milliseconds, a modifier still counts after reins
// released it. Another synthetic sender, such as a VNC server, shares reins's
// device, and its press is swallowed if reins has that key down.
const releaseGraceMS = 250

// Chord is one stop chord, and its state on this desktop.
type Chord struct {
	Name  string `json:"name"`
	Armed bool   `json:"armed"`
	// Owned says that another program acts on it too.
	Owned bool `json:"owned,omitempty"`
	// Problem says why it is not armed.
	Problem string `json:"problem,omitempty"`

	keys []desktop.Key
}

// Hotkey watches for the chords.
type Hotkey struct {
	stop func(chord string)

	mu       sync.Mutex
	chords   []Chord
	down     map[heldKey]desktop.Key // the modifiers that are down
	released map[desktop.Key]uint32  // when reins last let go of each
	firedAt  uint32                  // when a chord was last pressed; 0 if never
}

type heldKey struct {
	device    int
	code      uint32
	own, echo bool
}

// New reads the chords, each of which is modifiers and one other key.
func New(chords []string, stop func(chord string)) (*Hotkey, error) {
	h := &Hotkey{stop: stop}
	for _, text := range chords {
		parsed, err := keys.Parse(text)
		if err == nil && slices.IndexFunc(parsed, func(key desktop.Key) bool { return key.Modifier() == 0 }) != len(parsed)-1 {
			err = errors.New("a stop chord is modifiers and one other key")
		}
		if err != nil {
			return nil, fmt.Errorf("hotkey %q: %w", text, err)
		}
		h.chords = append(h.chords, Chord{Name: keys.Format(parsed), Problem: "there is no display", keys: parsed})
	}
	return h, nil
}

// Arm reserves the chords on a desktop that is being watched.
func (h *Hotkey) Arm(watcher desktop.Watcher) {
	chords := h.Chords()
	for i := range chords {
		owned, err := watcher.Reserve(chords[i].keys)
		chords[i].Armed, chords[i].Owned, chords[i].Problem = err == nil, owned, ""
		if err != nil {
			chords[i].Problem = err.Error()
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.chords, h.down, h.firedAt = chords, nil, 0
}

// Chords returns the chords with the outcome of the last Arm.
func (h *Hotkey) Chords() []Chord {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.chords)
}

// Best names the chord to show the person: the first that is armed and does
// nothing else, or else the first that is armed, or else "".
func Best(chords []Chord) string {
	for _, shared := range []bool{false, true} {
		for _, chord := range chords {
			if chord.Armed && chord.Owned == shared {
				return chord.Name
			}
		}
	}
	return ""
}

// Armed says why no chord would stop a run, if none would.
func (h *Hotkey) Armed() error {
	var problems []string
	for _, chord := range h.Chords() {
		if chord.Armed {
			return nil
		}
		problems = append(problems, chord.Name+": "+chord.Problem)
	}
	return fmt.Errorf("no stop chord is armed (%s), so reins will not use your mouse or keyboard: "+
		"set other hotkeys in config.yaml and run `reins quit`, or use `--desktop private`", strings.Join(problems, "; "))
}

// Saw takes in one event, and stops everything if it completes a chord.
func (h *Hotkey) Saw(activity desktop.Activity) {
	if activity.Kind == desktop.ChordPressed {
		h.stop(keys.Format(activity.Chord))
	}
	if activity.Kind != desktop.KeyDown && activity.Kind != desktop.KeyUp {
		return
	}
	if chord := h.match(activity); chord != "" {
		h.stop(chord)
	}
}

func (h *Hotkey) match(a desktop.Activity) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.down == nil {
		h.down, h.released = map[heldKey]desktop.Key{}, map[desktop.Key]uint32{}
	}
	held := heldKey{device: a.Device, code: a.Code, own: a.Own, echo: a.Echo}
	switch modifier := a.Key.Modifier(); {
	case a.Kind == desktop.KeyUp:
		delete(h.down, held)
		if a.Own {
			h.released[modifier] = a.Time
		}
		return ""
	case modifier != 0:
		h.down[held] = modifier
		return ""
	}
	for _, chord := range h.chords {
		last := len(chord.keys) - 1
		// More modifiers do no harm: reins may be holding one.
		if chord.keys[last] == a.Key && !slices.ContainsFunc(chord.keys[:last], func(m desktop.Key) bool { return !h.isDown(m.Modifier(), a) }) && h.isNew(a) {
			return chord.Name
		}
	}
	return ""
}

func (h *Hotkey) isDown(modifier desktop.Key, a desktop.Activity) bool {
	for held, key := range h.down {
		if key == modifier && held.echo == a.Echo {
			return true
		}
	}
	at, released := h.released[modifier]
	return released && !a.Own && !a.Echo && a.Time-at <= releaseGraceMS
}

// isNew drops the second report of one press, which could come late enough to
// stop a run that was started since.
func (h *Hotkey) isNew(a desktop.Activity) bool {
	// The clock wraps every 49 days, so only the last minute counts as past.
	const minute = 60_000
	if h.firedAt != 0 && h.firedAt-a.Time < minute {
		return false
	}
	h.firedAt = a.Time
	return true
}
