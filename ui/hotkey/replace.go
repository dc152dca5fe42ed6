package hotkey

import (
	"errors"
	"fmt"
	"slices"

	"reins/tools/desktop"
)

// Replace puts other chords first, at once, if save succeeds. watcher is nil if there is no display.
// It refuses a new chord that cannot be armed, and a list of which none is.
//
// A desktop gives no chord back before the daemon ends. So one that was reserved goes on
// stopping until then, even if it is no longer wanted: it must not be swallowed and do nothing.
func (h *Hotkey) Replace(wanted []string, watcher desktop.Watcher, save func() error) error {
	parsed, err := New(wanted, nil)
	if err != nil {
		return err
	}
	chords, before := parsed.chords, h.Chords()
	for i, chord := range chords {
		if indexOf(chords, chord) != i {
			return fmt.Errorf("%s is a stop chord already", chord.Name)
		}
		if indexOf(before, chord) < 0 && isEveryday(chord.keys) {
			return fmt.Errorf("%s would be taken from every application: add a modifier, as in Ctrl+Alt+Q", chord.Name)
		}
	}
	if watcher != nil {
		err = reserveNew(chords, before, watcher)
	}
	if err == nil {
		err = save()
	}
	if err != nil {
		h.setChords(before, chords)
		return err
	}
	h.setChords(chords, before)
	return nil
}

func indexOf(chords []Chord, chord Chord) int {
	return slices.IndexFunc(chords, func(other Chord) bool { return other.Name == chord.Name })
}

// isEveryday reports whether a person or a task is likely to press a chord for another purpose.
func isEveryday(chord []desktop.Key) bool {
	const functionKeys = 24
	last := chord[len(chord)-1]
	isRare := last == desktop.Pause || last == desktop.ScrollLock || last >= desktop.F1 && last < desktop.F1+functionKeys
	return len(chord) < 3 && !isRare
}

func reserveNew(chords, before []Chord, watcher desktop.Watcher) error {
	for i, chord := range chords {
		if known := indexOf(before, chord); known >= 0 {
			chords[i] = before[known]
			continue
		}
		owned, err := watcher.Reserve(chord.keys)
		if err != nil {
			return fmt.Errorf("%s cannot be armed: %w", chord.Name, err)
		}
		chords[i].Armed, chords[i].Owned, chords[i].Problem = true, owned, ""
	}
	if Best(chords) == "" {
		return errors.New("that would leave no stop chord that works: add another first")
	}
	return nil
}

// setChords keeps the first chords, and after them those of the others that are armed.
func (h *Hotkey) setChords(first, others []Chord) {
	others = slices.DeleteFunc(others, func(chord Chord) bool { return !chord.Armed || indexOf(first, chord) >= 0 })
	h.mu.Lock()
	defer h.mu.Unlock()
	h.chords = slices.Concat(first, others)
}
